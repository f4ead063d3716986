"""YAML as text: where each value stands, how it is spelt, and how to splice in another. Knows no setters."""
