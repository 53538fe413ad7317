"""Trains the speaker network."""
