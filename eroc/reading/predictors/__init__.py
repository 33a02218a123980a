"""Each patient's fields and eligibility, from every column that bears on them."""
