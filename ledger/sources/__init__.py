"""Readers: from the files that a team already has to plain statements. Start at `one_source.py`."""
