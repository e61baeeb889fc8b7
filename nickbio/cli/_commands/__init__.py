"""One module a command, which imports the library only when it runs."""
