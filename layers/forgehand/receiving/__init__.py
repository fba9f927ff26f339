"""Webhooks: verified, reduced to a hint and published. Nothing here imports more than boto3, to start fast."""
