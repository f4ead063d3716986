"""migrate: converts kpt 0.x packages. Outside this package, only the look of an old marker is known."""
