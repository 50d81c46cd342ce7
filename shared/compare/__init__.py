"""Scores from other reports, set side by side across models."""
