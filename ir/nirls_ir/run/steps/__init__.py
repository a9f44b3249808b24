"""Turns each kind of instruction into a step that executes it."""
