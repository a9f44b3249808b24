"""A pass log as the history of each of its shaders."""
