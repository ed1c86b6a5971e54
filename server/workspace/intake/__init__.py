"""Taking in sources and payloads, and the candidates that they leave for review."""
