"""A local web page for comparing two recordings."""
