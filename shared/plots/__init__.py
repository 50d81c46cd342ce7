"""Figures. Each is drawn inside `style.figure`, which also saves it."""
