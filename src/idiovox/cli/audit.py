"""`idiovox audit`."""
