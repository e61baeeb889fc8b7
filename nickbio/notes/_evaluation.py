"""The notes on models and their figures."""
