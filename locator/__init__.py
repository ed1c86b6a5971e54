"""Where the code is: languages, symbols, fingerprints, following, the index and git reads."""
