"""The HTTP interface of the dashboard and the command line."""
