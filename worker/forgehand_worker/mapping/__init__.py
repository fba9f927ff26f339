"""The code map: which files matter most, what they define, and where the work happens."""
