"""The saved model: its weights, preparation, clinical part and likeness of the training samples."""
