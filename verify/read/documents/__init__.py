"""A paper's own source, from its files to claims about its formulas."""
