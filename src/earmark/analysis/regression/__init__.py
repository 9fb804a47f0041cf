"""Two runs compared, for a gate."""
