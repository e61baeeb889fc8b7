"""A signature meets new data: matching genes, checking samples, lineage and harmonising."""
