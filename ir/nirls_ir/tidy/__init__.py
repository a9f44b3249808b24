"""Edits that keep a shader's meaning and make it easier to read."""
