"""Finding the decisions that matter to a topic, and the code that matters to a decision."""
