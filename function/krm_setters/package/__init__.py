"""One model of a package and its subpackages, for both hosts."""
