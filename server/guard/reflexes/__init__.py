"""Each reflex builds a state, has it judged, and words the result."""
