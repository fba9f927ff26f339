"""The autonomous pipeline: roles propose and rank findings, and code decides which become tickets."""
