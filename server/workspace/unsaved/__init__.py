"""Code that isn't saved yet: an editor's buffers, or an agent's edit, and what to show of them."""
