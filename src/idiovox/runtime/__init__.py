"""Jobs and progress, files, the cache, networks and their downloads, and stored objects."""
