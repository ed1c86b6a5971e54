"""What was decided: events, their fold, the status rule, storage, search and source readers."""
