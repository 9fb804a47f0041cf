"""What systems cost, for this audio and at any volume."""
