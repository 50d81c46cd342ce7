"""The library behind the commands."""

__version__ = "0.1.0"
