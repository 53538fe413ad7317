"""Distorted copies of speech, made with NumPy alone, to calibrate and to train on."""
