"""The Forgehand library: an event is received, routed, waited for and acted on."""
