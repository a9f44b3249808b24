"""Decides whether one shader refines another: by matching, then by testing, then by solving."""
