"""Builds the aligner and the shipped model. Not part of the installed package."""
