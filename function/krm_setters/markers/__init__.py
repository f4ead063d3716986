"""The `# kpt-set:` comments: finding them, matching their patterns, and writing them."""
