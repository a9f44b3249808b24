"""Runs one invocation of a shader, exact to the bit."""
