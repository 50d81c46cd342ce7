"""Scores and counts against distance from an anchor."""
