"""Sentence classifiers and word taggers: applying them, and fine-tuning encoders into them."""
