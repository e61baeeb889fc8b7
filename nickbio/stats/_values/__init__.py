"""Expression values before any outcome: scale, depth, gaps and platform."""
