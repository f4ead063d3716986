"""The pure core: each operation takes a package and gives new text and diagnostics."""
