"""Files and typed values, turned into checked patients and outcomes."""
