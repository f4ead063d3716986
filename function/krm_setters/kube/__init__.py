"""What Kubernetes knows about a field: its type, the identity of its elements, and its constraints."""
