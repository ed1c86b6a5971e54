"""The web page, for people who don't open an editor."""
