"""The interpreter. It turns a shader into terms, and evaluates those on many inputs at once."""
