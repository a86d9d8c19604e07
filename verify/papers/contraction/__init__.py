"""Valdes, "Calibrating Neural Networks' parameters through Optimal Contraction" (2024)."""
