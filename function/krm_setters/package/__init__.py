"""A package as it was read: its files, its pipeline and its records, and how a record is edited."""
