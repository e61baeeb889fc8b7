"""The layouts in which expression comes, each read into samples x features."""
