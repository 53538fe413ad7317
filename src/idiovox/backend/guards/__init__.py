"""Rules that hold a ratio back where the calibration can't be trusted to."""
