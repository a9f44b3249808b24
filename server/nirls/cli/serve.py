"""`nirls serve`: the language server."""

from argparse import SUPPRESS, ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    # Editors add these by themselves.
    parser.add_argument("--stdio", action="store_true", help="accepted and implied")
    parser.add_argument("--clientProcessId", help=SUPPRESS)


def run(_arguments: Namespace) -> int:
    from nirls.lsp.main import serve  # pygls is slow to import, and `--help` does not need it

    serve()
