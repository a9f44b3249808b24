"""A dump as functions, blocks and values, built from its parsed lines."""
