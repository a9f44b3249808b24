"""`nirls lint`: from paths to a report and an exit code."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from importlib import import_module

from nirls.cli import options
from nirls.cli.formats import FOR_CI
from nirls.cli.linting import Request, lint_files
from nirls.cli.output import remark
from nirls.cli.report import FileReport
from nirls.discovery import find_files
from nirls.errors import UserError
from nirls.files import STANDARD_INPUT
from nirls.settings import SETTINGS_FILE, config_for, is_excluded
from nirls_ir.diagnostics import counted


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
    if arguments.fix and (STANDARD_INPUT in paths or arguments.dump is not None):
        raise UserError("--fix changes whole files in place; for standard input or --dump, use `nirls lower`")
    # Bad settings stop the run before it has changed or reported anything.
    configs = {each: config_for(each.path, arguments.target, arguments.mesa) for each in candidates}
    request = Request(hints=arguments.format == "json", fix=arguments.fix, dump=arguments.dump)
    reports = [report for report in lint_files(configs, request) if report.dumps or report.failure]
    if paths and not reports:
        searched = (path + f" (excluded by {SETTINGS_FILE})" * is_excluded(path) for path in paths)
        reports = [FileReport(paths[0], [], failure=f"found no Mesa NIR in {', '.join(searched)}")]

    import_module(f"nirls.cli.formats.{arguments.format}").write(reports)
    for report in reports:
        for message in filter(None, (*report.remarks, report.failure)):
            remark(message)
    if arguments.format == "text" and any(report.dumps for report in reports):
        remark(_summary(reports))
    if any(report.failure for report in reports):
        return 2
    return int(any(entry.severity == "error" for report in reports for entry in report.entries))


def _summary(reports: list[FileReport]) -> str:
    entries = [entry for report in reports for entry in report.entries]
    severities = Counter(entry.severity for entry in entries)
    counts = [counted(severities[kind], kind) for kind in ("error", "warning") if severities[kind]]
    dumps = [report.dumps for report in reports if report.dumps]
    summary = f"{' and '.join(counts) or 'no errors'} in {counted(sum(dumps), 'dump')}"
    if len(dumps) > 1:
        summary += f" of {len(dumps)} files"
    fixable = sum(entry.fixable for entry in entries)
    return f"{summary}; --fix can fix {fixable}" if fixable else summary
