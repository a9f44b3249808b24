"""Passes that clean up after a lowering. Each is `run(shader) -> bool`: whether it made progress."""
