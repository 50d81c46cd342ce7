"""Linear centred kernel alignment between the layers of two models."""
