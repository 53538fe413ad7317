"""`idiovox library`."""
