"""Providers of code actions. `features/code_actions.py` asks them, in a worker thread."""
