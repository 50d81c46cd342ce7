"""Cleaning and normalising, on many texts at a time."""
