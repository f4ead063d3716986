"""Configuration, and the setter values that come from it."""
