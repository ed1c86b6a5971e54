"""From passages to what they state outright, and to the candidates that they only imply."""
