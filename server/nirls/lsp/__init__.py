"""The language server. `main.py` lists its features, and `server.py` is what each of them is given."""
