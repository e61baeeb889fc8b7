"""The stored form of all results, its migrations, and the results that are only tables."""
