"""What pages and commands call."""
