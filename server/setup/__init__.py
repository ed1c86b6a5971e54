"""Wiring a repository to git and to coding agents, and undoing it."""
