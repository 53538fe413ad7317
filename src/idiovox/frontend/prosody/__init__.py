"""Syllables, and stylised pitch and energy."""
