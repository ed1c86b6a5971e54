"""`bicameral demo`: an invented repository, and the main job run on it through the real commands."""
