"""Whisper, run directly on its weights so that padding can be thinned and beams share work."""
