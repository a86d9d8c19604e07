"""The audit of the slides on linear networks: one module for each of their results."""
