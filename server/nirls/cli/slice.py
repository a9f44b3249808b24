"""`nirls slice`: the valid shader that computes just one value."""

from argparse import ArgumentParser, Namespace

from nirls.cli.options import add_dump, add_file, add_mesa, pick_dump, read_document
from nirls.cli.output import inert, one_line, remark
from nirls.errors import UserError
from nirls.settings import config_for
from nirls_ir.diagnostics import counted
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.document import Document, Dump
from nirls_ir.text.refusal import Refusal
from nirls_ir.validate.driver import validate
from nirls_passes.slicing import sliced_text


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    root = parser.add_mutually_exclusive_group(required=True)
    root.add_argument("value", nargs="?", metavar="VALUE", help="a value of the entry point: %%7, ssa_7 or 7")
    root.add_argument("--line", type=int, metavar="N", help="the instruction on this line, such as a store")
    words = "verify FILE against this shader, and print the slice of each that shows the difference"
    root.add_argument("--against", metavar="BEFORE", help=words)
    add_dump(parser)
    add_mesa(parser)


def run(arguments: Namespace) -> int:
    path, (_, document) = arguments.file, read_document(arguments.file)
    opinfo = config_for(path, None, arguments.mesa).opinfo
    if arguments.against:
        return _slice_difference(
            (arguments.against, path), (read_document(arguments.against)[1], document), arguments.dump, opinfo
        )
    if arguments.line is None:
        dump = pick_dump(document, arguments.dump, path)
        shader = read_shader(dump.shader, opinfo)
        _print_slice(path, dump, shader, _row_defining(shader, arguments.value))
    elif arguments.dump is not None:
        raise UserError("a line already picks its dump, so give --line or --dump")
    elif found := document.dump_at(arguments.line - 1):
        _print_slice(path, found, read_shader(found.shader, opinfo), arguments.line - 1 - found.row)
    else:
        raise UserError(f"{path}:{arguments.line}: there is no NIR on this line")
    return 0


def _slice_difference(
    paths: tuple[str, str], documents: tuple[Document, Document], number: int | None, opinfo: OpInfo | None
) -> int:
    """It exits as `nirls verify` does."""
    from nirls_ir.verify.search import verify  # NumPy is slow to import
    from nirls_ir.verify.verdict import Outcome

    dumps = [
        pick_dump(document, number if len(document.dumps) > 1 else None, path)
        for path, document in zip(paths, documents, strict=True)
    ]
    verdict = verify(dumps[0].shader, dumps[1].shader, opinfo)
    if (example := verdict.counterexample) is None:
        remark(f"there is no counterexample to slice: {verdict.summary}")
        return 0 if verdict.outcome is Outcome.NO_DIFFERENCE else 3
    remark(verdict.summary)
    for path, dump, effect in zip(paths, dumps, (example.before, example.after), strict=True):
        if effect is None:
            remark(f"{path} leaves {example.location} alone, so it has no slice")
        else:
            print(
                inert(one_line(f"// {path}:{dump.row + effect.row + 1}: {example.location} is {effect.text}"))
            )
            _print_slice(path, dump, read_shader(dump.shader, opinfo), effect.row)
    return 1


def _print_slice(path: str, dump: Dump, shader: Shader, row: int) -> None:
    try:
        text = sliced_text(shader, row)
    except Refusal as refusal:
        raise UserError(f"{path}:{dump.row + row + 1}: cannot slice here: {refusal.reason}") from None
    print(inert(text), end="")
    if errors := sum(len(validate(each.shader).errors) for each in Document(text).dumps):
        remark(f"{path} is not valid, and the slice keeps {counted(errors, 'error')}")


def _row_defining(shader: Shader, wish: str) -> int:
    number = wish.removeprefix("%").removeprefix("ssa_")
    name = f"{'ssa_' if shader.parsed.is_old_dialect else '%'}{number}"
    value = shader.entrypoint.defs.get(name) if shader.entrypoint else None
    if value is None or value.parent is None:
        raise UserError(f"the entry point defines no value {wish}; for anything else, give --line N")
    return value.parent.row
