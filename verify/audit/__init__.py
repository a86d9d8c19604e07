"""Loading papers, deciding all their claims, and replaying a stored audit."""
