"""Compare speakers by how they talk as well as by their voice."""
