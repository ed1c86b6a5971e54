"""Finding bound code again, wherever it has gone. Lines are never identity."""
