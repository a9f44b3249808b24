"""`nirls import-mesa`: an op-info table from a Mesa checkout. It runs that checkout's Python."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nirls.cli.output import remark
from nirls.errors import UserError
from nirls.files import write_file
from nirls_ir.diagnostics import listed
from nirls_ir.opinfo.extract import ExtractionError, extract_table, nir_folder
from nirls_ir.opinfo.table import Table
from nirls_passes.algebraic.extract import extract_rules
from nirls_passes.targets import BUILT_IN
from nirls_passes.targets.cases import SECTION
from nirls_passes.targets.checkout import read_back_ends


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "checkout", metavar="CHECKOUT", help="a Mesa source tree that you trust: its Python is run"
    )
    parser.add_argument("-o", "--output", metavar="FILE", default="-", help="default: standard output")
    parser.add_argument("--no-rules", action="store_true", help="leave out the algebraic rules")


def run(arguments: Namespace) -> int:
    checkout = Path(arguments.checkout)
    try:
        rules, problems = ({}, []) if arguments.no_rules else extract_rules(checkout)
        back_ends = read_back_ends(nir_folder(checkout).joinpath("../../..").resolve())
        text = extract_table(checkout, {SECTION: back_ends, **rules})
    except ExtractionError as error:
        raise UserError(str(error)) from None
    if unread := [name for name in BUILT_IN if name not in back_ends]:
        remark(f"found no instruction selection for {listed(unread)}; the shipped lists of cases stay in use")
    for problem in problems:
        remark(problem)
    if arguments.output == "-":
        sys.stdout.write(text)
        return 0
    write_file(arguments.output, text)
    table = Table(arguments.output, text)
    counts = (
        f"{len(table.opcode_names)} opcodes, {len(table.intrinsic_names)} intrinsics and "
        f"{len(table.section('rules'))} algebraic rules of Mesa {table.version}"
    )
    remark(f"wrote {counts}; name {arguments.output} with --mesa, or as `mesa` in nirls.toml")
    return 0
