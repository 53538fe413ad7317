"""Experiments, evaluations and their plots."""
