"""Error rates of transcripts: pairing, counting, uncertainty and reports."""
