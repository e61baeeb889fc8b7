"""From a file's bytes to a table of text, and what the text of a cell means."""
