"""`nirls show`: one dump of a log, on its own."""

from argparse import ArgumentParser, Namespace

from nirls.cli.logs import add_log
from nirls.cli.options import add_dump, pick_dump, read_document
from nirls.cli.output import inert, write_text
from nirls.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    add_log(parser)
    add_dump(parser)
    words = "print the whole text; the line numbers given for an archive count its lines"
    parser.add_argument("--all", action="store_true", help=words)


def run(arguments: Namespace) -> int:
    if arguments.all and arguments.dump is not None:
        raise UserError("give --all or --dump, not both")
    file, document = read_document(arguments.log)
    if arguments.all:
        write_text(file, file.text)
    else:
        print(inert(pick_dump(document, arguments.dump, arguments.log).shader.code), end="")
    return 0
