"""What runs beside the pages: the served model, the JSON routes, heavy jobs and privacy."""
