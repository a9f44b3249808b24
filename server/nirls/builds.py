"""Reads a build from a log or a folder, and gives a comparison as JSON, for the command and the server."""

from collections.abc import Callable

from nirls.discovery import find_files
from nirls.errors import UserError
from nirls.files import read_file
from nirls_ir.compare.statistics import opcode_changes
from nirls_ir.history.builds import Difference, Result
from nirls_ir.history.log import Entry, Log
from nirls_ir.history.pairing import Build, Pair, Variant


def read_build(path: str, report: Callable[[int], None] = lambda _size: None) -> Build:
    logs = {each.path: Log(read_file(each.path, report).document) for each in find_files([path])}
    if not any(log.entries for log in logs.values()):
        raise UserError(f"found no Mesa NIR in {path}")
    return logs


def entry_at(variant: Variant, at: int) -> Entry:
    """Its last one, where only the other build goes on."""
    return variant.entries[min(at, len(variant.entries) - 1)]


def as_json(pair: Pair, result: Result) -> dict[str, object]:
    a, b = pair
    known = b or a
    assert known
    first = entry_at(b, result.difference.b) if b and result.difference else None

    def side(variant: Variant | None, at: int) -> dict[str, object] | None:
        if variant is None:
            return None
        metrics = result.statistics and result.statistics[at].metrics
        return {
            "path": variant.path,
            "shader": variant.history.number,
            "final": variant.entries[-1].number,
            "statistics": metrics,
        }

    def place(difference: Difference | None) -> dict[str, object] | None:
        if not (a and b and difference):
            return None
        old, new = a.entries[difference.shown[0]], b.entries[difference.shown[1]]
        return {
            "a": old.number,
            "b": new.number,
            "pass": (old if difference.only_in == "A" else new).title,
            "only_in": difference.only_in,
        }

    behaviour = result.behaviour
    return {
        "shader": b and b.history.number,
        "stage": known.history.stage,
        "name": known.history.name,
        "dump": first and first.number,
        "pass": first and first.title,
        "a": side(a, 0),
        "b": side(b, 1),
        "difference": place(result.difference),
        "opcodes": opcode_changes([result.statistics] if result.statistics else []),
        "damage": result.damage,
        "behaviour": behaviour
        and {"verdict": behaviour.outcome, "message": behaviour.summary, "since": place(behaviour.since)},
    }
