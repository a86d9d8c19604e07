"""The recurrent network of the contraction paper: its model, and what follows from it."""
