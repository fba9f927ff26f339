"""What a state machine calls: one module for each kind of step."""
