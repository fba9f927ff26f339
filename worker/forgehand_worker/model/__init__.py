"""The way to the model: a proxy that holds the credential and counts the cost."""
