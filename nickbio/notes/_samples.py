"""The notes on the outcome, donors, batches and covariates."""
