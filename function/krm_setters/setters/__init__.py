"""What is said about setters: a configuration, its schema, changes, and the fold that makes them one value."""
