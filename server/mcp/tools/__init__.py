"""The tools, by what they do. A function's docstring is what the agent reads about it."""
