"""Trained systems with their back end: train, compare, score, save and load."""
