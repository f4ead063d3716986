"""The outside world: the ResourceList envelope, files on disk, and kubectl."""
