"""One module per format. Each turns its format into passages, and knows nothing of decisions."""
