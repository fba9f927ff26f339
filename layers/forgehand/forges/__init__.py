"""One interface to every forge; what differs stays inside the adapters."""
