"""Finding decisions and code: search, preflight, briefs and suggestions."""
