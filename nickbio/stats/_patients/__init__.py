"""Which samples belong together or were seen before: batches, repeats and fingerprints."""
