"""`idiovox fuse`."""
