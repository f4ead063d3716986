"""Sets values in Kubernetes YAML through `# kpt-set:` comments."""

__version__ = "0.1.0"
