"""A disposable SQLite index of the work tree's symbols, and the searches that run on it."""
