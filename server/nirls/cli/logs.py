"""What the commands that read a pass log share."""

from argparse import ArgumentParser

from nirls.cli.options import pick_dump, read_document
from nirls.errors import UserError
from nirls_ir.history.log import Entry, History, Log


def add_shader(parser: ArgumentParser, purpose: str) -> None:
    parser.add_argument("--shader", type=int, metavar="N", help=f"{purpose}, as `nirls dumps` numbers them")


def read_log(path: str) -> Log:
    return Log(read_document(path)[1])


def pick_entry(log: Log, number: int | None, path: str) -> Entry:
    pick_dump(log.document, number, path)
    return log.entries[(number or 1) - 1]


def pick_histories(log: Log, number: int | None, path: str) -> list[History]:
    """One shader, or all."""
    if number is None:
        return log.histories
    if history := log.history(number):
        return [history]
    raise UserError(f"{path} has no shader {number}; its shaders are 1 to {len(log.histories)}")


def short_stage(stage: str | None) -> str:
    return stage.removeprefix("MESA_SHADER_").lower() if stage else "-"


def describe_shader(history: History) -> str:
    """`shader 2 (fragment, GLSL1)`."""
    known = [each for each in (history.stage and short_stage(history.stage), history.name) if each]
    return f"shader {history.number}" + (f" ({', '.join(known)})" if known else "")
