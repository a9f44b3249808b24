"""`nirls lint`: from paths to a report and an exit code."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from importlib import import_module
from itertools import groupby

from nirls.analysis import Analysis
from nirls.checking import Diagnostic, check_section
from nirls.cli import options
from nirls.cli.formats import FOR_CI
from nirls.cli.output import remark
from nirls.cli.progress import Progress
from nirls.cli.report import Entry, FileReport, entry
from nirls.config import Config
from nirls.discovery import Candidate, find_files
from nirls.errors import UserError
from nirls.files import STANDARD_INPUT, read_file
from nirls.parallel import SMALLEST_SHARE, ordered_map
from nirls.settings import config_for, is_excluded
from nirls_ir.text.document import Dump

_FILE_OVERHEAD = 5_000  # opening a file takes about as long as checking this many characters


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    options.add_target(parser, "also refuse what this back end would")
    options.add_format(parser, *FOR_CI)
    parser.add_argument(
        "--fix", action="store_true", help="apply safe fixes and the target's passes, and report the rest"
    )
    parser.add_argument(
        "--force-exclude", action="store_true", help="skip even a named file that nirls.toml excludes"
    )
    options.add_mesa(parser)
    options.add_dump(parser)


def run(arguments: Namespace) -> int:
    paths = [path for path in arguments.paths if not (arguments.force_exclude and is_excluded(path))]
    candidates = find_files(paths)
    if arguments.dump is not None and len(candidates) > 1:
        raise UserError("--dump picks a dump of one file, but the paths name several")
    if arguments.fix and STANDARD_INPUT in paths:
        raise UserError("--fix changes files in place; for standard input, use `nirls lower -`")
    # Bad settings stop the run before it has changed or reported anything.
    configs = {each: config_for(each.path, arguments.target, arguments.mesa) for each in candidates}
    reports = [report for report in _lint_all(configs, arguments) if report.dumps or report.failure]
    if paths and not reports:
        reports = [FileReport(paths[0], [], failure=f"found no Mesa NIR in {', '.join(paths)}")]
    import_module(f"nirls.cli.formats.{arguments.format}").write(reports)
    return _conclude(reports, arguments)


def _lint_all(configs: dict[Candidate, Config], arguments: Namespace) -> list[FileReport]:
    """Small files are shared among the cores; a large one has all of them to itself."""

    def lint(candidate: Candidate, alone: bool = False) -> FileReport:
        try:
            return _lint_file(candidate, configs[candidate], arguments, alone)
        except UserError as error:
            return FileReport(candidate.path, [], failure=str(error))

    def needs_to_be_alone(candidate: Candidate) -> bool:
        # A worker may repeat an item, which must not read a pipe or write a file twice.
        is_large = candidate.size >= max(2 * SMALLEST_SHARE, total // 4)
        return is_large or arguments.fix or candidate.is_stream

    total = sum(each.size for each in configs)
    reports = []
    for alone, group in groupby(configs, needs_to_be_alone):
        candidates = list(group)
        if alone:
            reports += [lint(each, alone=True) for each in candidates]
            continue
        with Progress("checking files", len(candidates)) as progress:
            size = sum(each.size + _FILE_OVERHEAD for each in candidates)
            reports += ordered_map(lint, candidates, size, progress)
    return reports


def _lint_file(candidate: Candidate, config: Config, arguments: Namespace, alone: bool) -> FileReport:
    path = candidate.path
    file = options.read_document(path)[0] if candidate.is_named else read_file(path)
    document, remarks = file.document, []
    if not options.holds_nir(document):
        return FileReport(path, [])
    with_hints = arguments.format == "json"
    analysis = Analysis(document, config, with_hints)
    if arguments.dump is None:
        entries = _check_document(analysis, path, alone)
    else:
        entries = _check_dump(analysis, options.pick_dump(document, arguments.dump, path))
    entries = [each for each in entries if with_hints or each.severity != "hint"]
    dumps = sum(len(task.aims) for task in analysis.tasks) if arguments.dump is None else 1
    return FileReport(path, entries, dumps, remarks=tuple(remarks))


def _check_document(analysis: Analysis, path: str, alone: bool) -> list[Entry]:
    sections, tasks = analysis.document.sections, analysis.tasks

    def check(number: int) -> list[Entry]:
        return _entries(analysis, number, check_section(sections[number], tasks[number]))

    numbers = range(len(sections))
    if not alone:
        return [each for number in numbers for each in check(number)]
    with Progress(f"checking {path}", len(sections)) as progress:
        size = sum(len(section.text) for section in sections)
        return [each for entries in ordered_map(check, numbers, size, progress) for each in entries]


def _check_dump(analysis: Analysis, dump: Dump) -> list[Entry]:
    """A dump that is asked for by number is held to the target's rules, even if it is not a last one."""
    number = analysis.document.section_number(dump.row)
    task = analysis.tasks[number]
    task = task._replace(aims=tuple(aim._replace(is_last=True) for aim in task.aims))
    entries = _entries(analysis, number, check_section(dump.section, task))
    return [each for each in entries if each.spot.line - 1 in dump.rows]


def _entries(analysis: Analysis, number: int, diagnostics: list[Diagnostic]) -> list[Entry]:
    document = analysis.document
    return [
        entry(each, document.sections[number].rows, document.section_rows[number]) for each in diagnostics
    ]


def _conclude(reports: list[FileReport], arguments: Namespace) -> int:
    sys.stdout.flush()
    for report in reports:
        for message in filter(None, (*report.remarks, report.failure)):
            remark(message)
    severities = Counter(each.severity for report in reports for each in report.entries)
    return 2 if any(report.failure for report in reports) else 1 if severities["error"] else 0
