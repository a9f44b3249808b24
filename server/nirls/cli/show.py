"""`nirls show`: one dump of a log, on its own."""

from argparse import ArgumentParser, Namespace

from nirls.cli.options import add_dump, pick_dump, read_document
from nirls.cli.output import inert


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", help="a log, plain or as .gz or .xz; - for standard input")
    add_dump(parser)


def run(arguments: Namespace) -> int:
    _, document = read_document(arguments.log)
    print(inert(pick_dump(document, arguments.dump, arguments.log).shader.code), end="")
    return 0
