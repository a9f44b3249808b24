"""Lowering passes, and the targets that need them."""
