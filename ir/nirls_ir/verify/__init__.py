"""Looks for an input on which two versions of a shader differ."""
