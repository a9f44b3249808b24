"""The `nirls` command."""
