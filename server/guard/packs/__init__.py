"""The questions that each reflex asks."""
