"""The README and the pages under docs/, checked against the program."""
