"""Dialect identification: the identifiers, their training, and the fields that they fill."""
