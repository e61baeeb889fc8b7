"""The study, its splits, the one loop over them, and the test of the network."""
