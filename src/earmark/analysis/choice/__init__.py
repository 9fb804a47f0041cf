"""Who wins each contest, and which system to use."""
