"""Checks files for `nirls lint`, and shares that work among the cores."""

from collections.abc import Iterable
from typing import NamedTuple

from nirls.analysis import Analysis
from nirls.checking import check_section, validate_section
from nirls.cli.many_files import map_files
from nirls.cli.options import holds_nir, pick_dump, read_document
from nirls.cli.progress import Progress
from nirls.cli.report import Entry, FileReport, entry
from nirls.config import Config
from nirls.discovery import Candidate
from nirls.errors import UserError
from nirls.files import TextFile, read_file, write_in_place
from nirls.located import DiagnosticList
from nirls.parallel import ordered_map, usable_cores
from nirls_ir.text.document import Document, Dump


class Request(NamedTuple):
    hints: bool
    fix: bool
    dump: int | None


def lint_files(configs: dict[Candidate, Config], request: Request) -> list[FileReport]:
    def lint(candidate: Candidate) -> FileReport:
        try:
            return _lint_file(candidate, configs[candidate], request)
        except UserError as error:
            return FileReport(candidate.path, [], failure=str(error))

    return map_files(lint, configs, "checking files", writes=request.fix)


def _lint_file(candidate: Candidate, config: Config, request: Request) -> FileReport:
    path = candidate.path
    file = read_document(path)[0] if candidate.is_named else read_file(path)
    report = FileReport(path, [])
    if not holds_nir(file.document):
        return report
    analysis = Analysis(file.document, config, request.hints)
    if request.fix:
        analysis, report = _fix(file, analysis)
    if request.dump is None:
        entries, dumps = _check_document(analysis, path), sum(len(task.aims) for task in analysis.tasks)
    else:
        entries, dumps = _check_dump(analysis, pick_dump(analysis.document, request.dump, path)), 1
    entries = [each for each in entries if request.hints or each.severity != "hint"]
    if entries and file.is_archive:
        report = report._replace(remarks=(f"these are the lines of `nirls show {path} --all`",))
    return report._replace(entries=entries, dumps=dumps)


def _fix(file: TextFile, analysis: Analysis) -> tuple[Analysis, FileReport]:
    """The analysis of what the file holds afterwards, and a report of what was done."""
    from nirls.fixing import fix

    fixed = fix(analysis, range(len(analysis.document.sections)), ordered_map)
    remarks = [f"{file.path}:{row + 1}: not fixed: {reason}" for row, reason in fixed.refusals]
    if fixed.analysis is not analysis:
        try:
            write_in_place(file, fixed.analysis.document.text)
        except UserError as error:
            return analysis, FileReport(file.path, [], failure=str(error))
        remarks.append(f"changed {file.path}")
    return fixed.analysis, FileReport(file.path, [], remarks=tuple(remarks))


def _check_document(analysis: Analysis, path: str) -> list[Entry]:
    """Most dumps of a log need only be validated. That can start while one core works out which they are."""
    document, sections = analysis.document, analysis.document.sections

    def size(numbers: Iterable[int]) -> int:
        return sum(len(sections[number].text) for number in numbers)

    def validate(number: int) -> tuple[Entry, ...]:
        return _entries(document, number, validate_section(sections[number], analysis.config))

    def check(number: int) -> tuple[Entry, ...]:
        return _entries(document, number, check_section(sections[number], analysis.tasks[number]))

    def remaining() -> list[int]:
        done = {number for number in early if analysis.tasks[number].only_validates}.union(checked)
        return [number for number, _ in enumerate(analysis.tasks) if number not in done]

    def meanwhile() -> None:
        rest = remaining()
        if size(rest) <= total / usable_cores():  # more is better shared out afterwards
            checked.update(zip(rest, map(check, rest), strict=True))

    early, total = analysis.likely_superseded(), size(range(len(sections)))
    checked: dict[int, tuple[Entry, ...]] = {}
    with Progress(f"checking {path}", len(sections), total) as progress:
        found = dict(zip(early, ordered_map(validate, early, size(early), progress, meanwhile), strict=True))
        rest = remaining()
        done = len(sections) - len(rest)
        results = ordered_map(check, rest, size(rest), lambda begun: progress(done + begun))
    found |= checked | dict(zip(rest, results, strict=True))
    return [each for number in sorted(found) for each in found[number]]


def _check_dump(analysis: Analysis, dump: Dump) -> list[Entry]:
    """A dump that is asked for by number is held to the target's rules, even if it is not a last one."""
    number = analysis.document.section_number(dump.row)
    task = analysis.tasks[number]
    task = task._replace(aims=tuple(aim._replace(is_last=True) for aim in task.aims))
    entries = _entries(analysis.document, number, check_section(dump.section, task))
    return [each for each in entries if each.spot.line - 1 in dump.rows]


def _entries(document: Document, number: int, found: DiagnosticList) -> tuple[Entry, ...]:
    section = document.sections[number]
    entries = tuple(entry(each, section.rows, document.section_rows[number]) for each in found)
    if len(document.sections) > 1:  # freeing one large shader only delays the exit
        section.release()
    return entries
