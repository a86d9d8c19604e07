"""A check on the reader: `values` evaluates a claim as written, and `comparison` uses that."""
