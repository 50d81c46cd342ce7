"""Linear probes on the layers of an encoder."""
