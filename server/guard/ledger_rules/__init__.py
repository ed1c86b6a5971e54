"""The rules that hold an agent to what the team decided."""
