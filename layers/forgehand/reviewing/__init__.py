"""The parts of a review: reading a diff, dividing it, placing and citing comments, and hearing what people say."""
