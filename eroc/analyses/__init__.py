"""Analyses of a cohort. Each builds one of the results in eroc.results, and words nothing."""
