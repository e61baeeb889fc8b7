"""Donors and batches, found from the sample table and the expression."""
