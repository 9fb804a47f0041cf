"""Spans for a listener to settle, and what the answers show."""
