"""`nirls grep`: where a search expression matches."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import NamedTuple

from nirls.cli.logs import collect_cycles, size_of
from nirls.cli.many_files import map_files
from nirls.cli.options import add_format, add_mesa, holds_nir, read_document
from nirls.cli.output import inert, one_line, remark, write_json
from nirls.cli.progress import Progress
from nirls.discovery import Candidate, find_files
from nirls.errors import UserError
from nirls.files import read_file
from nirls.parallel import ordered_map
from nirls.settings import config_for
from nirls_ir.history.log import Entry, Log
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.searching import Search, entries_to_search


class _Report(NamedTuple):
    path: str
    matches: list[dict[str, object]]
    has_nir: bool = True
    failure: str | None = None
    remarks: tuple[str, ...] = ()


def add_arguments(parser: ArgumentParser) -> None:
    words = """a search expression such as "('fmul', ('fsat', a), '#b')", or a whole rule"""
    parser.add_argument("pattern", metavar="PATTERN", help=words)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    parser.add_argument("--all", action="store_true", help="search every dump, not only each shader's last")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("-c", "--count", action="store_true", help="print how many matches each file has")
    output.add_argument("-l", "--files-with-matches", action="store_true", help="print only the files' names")
    output.add_argument("-q", "--quiet", action="store_true", help="print nothing")
    add_mesa(parser)
    add_format(parser)
    parser.epilog = "exit codes: 0 a match, 1 no match, 2 a bad pattern or a file that cannot be read"


def run(arguments: Namespace) -> int:
    collect_cycles()
    opinfos = {
        each: config_for(each.path, mesa=arguments.mesa).opinfo for each in find_files(arguments.paths)
    }
    try:
        searches = {opinfo: Search(arguments.pattern, opinfo) for opinfo in set(opinfos.values())}
    except RuleError as error:
        raise UserError(f"cannot read the pattern: {error}") from None

    def search(candidate: Candidate) -> _Report:
        try:
            return _search_file(candidate, searches[opinfos[candidate]], arguments.all)
        except (UserError, RuleError) as error:
            return _Report(candidate.path, [], failure=str(error))

    reports = [report for report in map_files(search, opinfos, "searching files") if report.has_nir]
    if not reports:
        raise UserError(f"found no Mesa NIR in {', '.join(arguments.paths)}")
    if not arguments.quiet:
        _write([report for report in reports if not report.failure], arguments)
    for report in reports:
        for message in filter(None, (*report.remarks, report.failure)):
            remark(message)
    if any(report.failure for report in reports):
        return 2
    return 0 if any(report.matches for report in reports) else 1


def _search_file(candidate: Candidate, search: Search, in_all: bool) -> _Report:
    path = candidate.path
    file = read_document(path)[0] if candidate.is_named else read_file(path)
    if not holds_nir(file.document):
        return _Report(path, [], has_nir=False)
    entries = entries_to_search(Log(file.document), in_all)
    size = size_of(entries)
    with Progress(f"searching {path}", len(entries), size) as progress:
        found = ordered_map(partial(_search_dump, path, search), entries, size, progress)
    matches = [match for each in found for match in each]
    remarks = [f"these are the lines of `nirls show {path} --all`"] if matches and file.is_archive else []
    if entries[-1].is_cut_off:
        remarks.append(f"{path}: dump {entries[-1].number} is cut off, so the rest of it was not searched")
    return _Report(path, matches, remarks=tuple(remarks))


def _search_dump(path: str, search: Search, entry: Entry) -> list[dict[str, object]]:
    dump = entry.dump
    matches: list[dict[str, object]] = [
        {
            "path": path,
            "line": dump.row + row + 1,
            "shader": entry.shader_number,
            "dump": entry.number,
            "pass": entry.pass_name,
            "text": " ".join(dump.shader.lines[row].text.split()),
            "variables": variables,
        }
        for row, variables in search.in_dump(dump)
    ]
    if len(dump.section.extents) == 1:
        dump.section.release()
    return matches


def _write(reports: list[_Report], arguments: Namespace) -> None:
    rows: list[dict[str, object]]
    if arguments.count:
        rows = [{"path": report.path, "count": len(report.matches)} for report in reports]
        is_one_file = len(reports) == 1 and arguments.paths == [reports[0].path]
        layout = "{count}" if is_one_file else "{path}:{count}"
    elif arguments.files_with_matches:
        rows, layout = [{"path": report.path} for report in reports if report.matches], "{path}"
    else:
        rows, layout = [match for report in reports for match in report.matches], "{path}:{line}: {text}"
    if arguments.format == "json":
        write_json(rows)
    elif rows:
        print(inert("\n".join(one_line(layout.format_map(row)) for row in rows)))
