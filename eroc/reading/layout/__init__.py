"""Where the table is in a file, and what its cells hold."""
