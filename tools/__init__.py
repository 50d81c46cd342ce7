"""The commands: one module each, holding its options and wiring."""
