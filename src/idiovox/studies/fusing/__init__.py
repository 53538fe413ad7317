"""Fusing and calibrating the score files of any systems."""
