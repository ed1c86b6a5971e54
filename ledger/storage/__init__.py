"""Where events are kept: the SQLite journal, and event files that git shares."""
