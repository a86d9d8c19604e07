"""Readers. Each turns what a user wrote into the trees of `verify.language`."""
