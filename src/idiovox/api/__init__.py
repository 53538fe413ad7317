"""The Python interface, one module a verb. The command line and the page only call it."""
