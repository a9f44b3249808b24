"""Options that several subcommands share."""

from argparse import ArgumentParser

from nirls.errors import UserError
from nirls.files import TextFile, read_file
from nirls_ir.opinfo.table import RELEASES
from nirls_ir.text.document import Document, Dump


def add_mesa(parser: ArgumentParser) -> None:
    words = f"the Mesa release to assume ({', '.join(RELEASES)}), or a table from `nirls import-mesa`"
    parser.add_argument("--mesa", metavar="RELEASE", help=words)


def add_file(parser: ArgumentParser, name: str = "file", metavar: str = "FILE") -> None:
    parser.add_argument(name, metavar=metavar, help="a dump, or a log with --dump; - for standard input")


def add_dump(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dump", type=int, metavar="N", help="one dump of a log, as `nirls dumps` numbers them"
    )


def add_format(parser: ArgumentParser, *others: str) -> None:
    parser.add_argument("--format", choices=("text", "json", *others), default="text", help="default: text")


def add_target(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--target", metavar="TARGET", help=f"{purpose}; `nirls explain targets` lists them")


def holds_nir(document: Document) -> bool:
    return any(section.extents for section in document.sections)


def read_document(path: str) -> tuple[TextFile, Document]:
    file = read_file(path)
    if not holds_nir(file.document):
        raise UserError(f"{path} holds no Mesa NIR")
    return file, file.document


def pick_dump(document: Document, number: int | None, path: str) -> Dump:
    """Dumps count from 1. With no number, the file must hold only one."""
    dumps = document.dumps
    if number is None and len(dumps) > 1:
        raise UserError(f"{path} holds {len(dumps)} dumps; pick one with --dump N (`nirls dumps` lists them)")
    if number is not None and not 1 <= number <= len(dumps):
        raise UserError(f"{path} has no dump {number}; its dumps are 1 to {len(dumps)}")
    return dumps[(number or 1) - 1]
