"""Training, adapting and calibrating a model."""
