"""Ranking and comparing decisions by their words. Plain data in, plain data out."""
