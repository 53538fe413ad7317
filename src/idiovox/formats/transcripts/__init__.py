"""Transcripts and speaker turns, one module a format."""
