"""Decide matrix claims for all dimensions, and audit papers."""
