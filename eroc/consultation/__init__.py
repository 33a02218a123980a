"""What is said to or about one patient: the risk in words and figures, the letter, the PDF and a line of a list."""
