"""The mathematics of scoring, which knows nothing of speech."""
