"""NICK's kernel models and their solvers."""
