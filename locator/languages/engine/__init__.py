"""What every language is built on: a parsed file, the hooks that a language fills in, and the writer of tokens."""
