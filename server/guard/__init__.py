"""The agent guard: reflexes and ledger rules that run in a coding agent's hooks."""
