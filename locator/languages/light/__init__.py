"""Languages with symbols and same-file constants, blind only to layout and comments."""
