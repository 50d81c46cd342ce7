"""Running text encoders, and the dumps of their layers."""
