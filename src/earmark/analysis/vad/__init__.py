"""Detected speech against labelled speech."""
