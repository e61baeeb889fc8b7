"""The notes on a signature that meets new data."""
