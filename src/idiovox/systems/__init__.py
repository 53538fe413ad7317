"""A system is a representation of a speaker plus a way to score it."""
