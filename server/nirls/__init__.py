"""The command and the language server, over one analysis API."""

__version__ = "0.1.0"
