"""Matrix calculus that belongs to no paper."""
