"""Checks files for `nirls lint`, and shares that work among the cores."""

from typing import NamedTuple

from nirls.analysis import Analysis
from nirls.checking import Task, check_section
from nirls.cli.many_files import map_files
from nirls.cli.options import holds_nir, pick_dump, read_document
from nirls.cli.progress import Progress
from nirls.cli.report import Entry, FileReport, entry
from nirls.config import Config
from nirls.discovery import Candidate
from nirls.errors import UserError
from nirls.files import TextFile, read_file, write_in_place
from nirls.parallel import ordered_map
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
    document, tasks = analysis.document, analysis.tasks
    del analysis  # of a huge log it holds megabytes, which the checks can use again
    if request.dump is None:
        entries, dumps = _check_document(document, tasks, path), sum(len(task.aims) for task in tasks)
    else:
        entries, dumps = _check_dump(document, tasks, pick_dump(document, request.dump, path)), 1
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


def _check_document(document: Document, tasks: list[Task], path: str) -> list[Entry]:
    size = sum(len(section.text) for section in document.sections)
    with Progress(f"checking {path}", len(tasks), size) as progress:
        found = ordered_map(lambda at: _check(document, at, tasks[at]), range(len(tasks)), size, progress)
    return [each for entries in found for each in entries]


def _check_dump(document: Document, tasks: list[Task], dump: Dump) -> list[Entry]:
    """A dump that is asked for by number is held to the target's rules, even if it is not a last one."""
    number = document.section_number(dump.row)
    task = tasks[number]
    task = task._replace(aims=tuple(aim._replace(is_last=True) for aim in task.aims))
    return [each for each in _check(document, number, task) if each.spot.line - 1 in dump.rows]


def _check(document: Document, number: int, task: Task) -> tuple[Entry, ...]:
    section, first_row = document.sections[number], document.section_rows[number]
    entries = tuple(entry(each, section.rows, first_row) for each in check_section(section, task))
    if len(document.sections) > 1:  # freeing one large shader only delays the exit
        section.release()
    return entries
