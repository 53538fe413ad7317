"""`idiovox experiment`."""
