"""The notes on reading files and downloads."""
