"""What follows from a function's graph and def-use chains."""
