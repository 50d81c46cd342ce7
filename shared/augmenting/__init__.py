"""More training text for rare classes."""
