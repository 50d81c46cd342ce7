"""Which records to keep, and which part each belongs to."""
