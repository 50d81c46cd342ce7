"""ABDUL: models for dialects, pretrained on formal Arabic and French in one Latin spelling."""
