"""What is done to the values and features of an AnnData: scale, probes, gene ids, and which values of cells add up."""
