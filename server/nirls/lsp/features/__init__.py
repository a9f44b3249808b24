"""One file for each standard feature. Each has a `register` that `main.py` calls."""
