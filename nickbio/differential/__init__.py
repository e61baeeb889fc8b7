"""Tests of genes and gene sets: designs, contrasts, donors and the linear model."""
