"""What answers the questions: local analysis, and Jev when the user has a key."""
