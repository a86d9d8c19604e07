"""Critical points of regularised linear networks (Taghvaei, Kim and Mehta, 2017)."""
