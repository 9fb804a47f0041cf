"""Intervals, paired tests and rankings, for any pooled ratio."""
