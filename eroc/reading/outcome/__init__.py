"""What happened to each patient, from every column that bears on it."""
