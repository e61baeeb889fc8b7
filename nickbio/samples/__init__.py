"""What a sample table means: the outcome and its direction, times, donors, batches and covariates."""
