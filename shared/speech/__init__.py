"""Speech recognition: from manifests and audio files to timed transcripts."""
