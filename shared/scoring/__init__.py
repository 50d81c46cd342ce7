"""From records with a gold and a predicted field to ad-score's report."""
