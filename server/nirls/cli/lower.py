"""`nirls lower`: the file with passes applied, as text, as a patch or in place."""

from argparse import ArgumentParser, Namespace
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Mapping

from nirls.analysis import Analysis
from nirls.cli import options
from nirls.cli.output import remark, write_text
from nirls.errors import UserError
from nirls.files import STANDARD_INPUT, TextFile, write_in_place
from nirls.settings import config_for
from nirls.spelling import no_such
from nirls_ir.diagnostics import counted
from nirls_ir.history.pass_names import caption
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.text.document import Dump
from nirls_ir.text.refusal import Refusal
from nirls_ir.text.rows import line_end
from nirls_ir.validate.driver import opinfo_for
from nirls_passes.catalogue import PASSES, Pass, alu_to_scalar, passes_for
from nirls_passes.checks import check_target
from nirls_passes.driver import Lowered, lower
from nirls_passes.opcodes import SPLITTABLE_PACKS
from nirls_passes.targets import Target

_CONTEXT_ROWS = 3


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="a dump, a log or any text with NIR in it; - for standard input",
    )
    parser.add_argument(
        "--pass",
        dest="passes",
        action="extend",
        nargs="+",
        default=[],
        metavar="PASS",
        help=f"passes to run on every dump, in order: {', '.join(PASSES)}",
    )
    words = """an algebraic rule such as "(('fneg', a), ('fmul', a, -1.0))", to run first; may be repeated"""
    parser.add_argument("--rule", dest="rules", action="append", default=[], metavar="TEXT", help=words)
    words = "driver options such as lower_fpow; first run the rules of an imported table that they turn on"
    parser.add_argument(
        "--option", dest="options", action="append", default=[], metavar="NAME,...", help=words
    )
    options.add_target(parser, "then run all that this back end needs, on each shader's last dump")
    parser.add_argument("--only", metavar="OP,...", help="for alu-to-scalar: split only these opcodes")
    parser.add_argument(
        "--lower-packs",
        action="store_true",
        help=f"for alu-to-scalar: also split {', '.join(sorted(SPLITTABLE_PACKS))}",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--diff", action="store_true", help="print a patch instead of the lowered text")
    output.add_argument("--in-place", action="store_true", help="rewrite the file")
    parser.add_argument(
        "--verify",
        action="store_true",
        help="test that the result computes the same, and write nothing if not",
    )
    options.add_dump(parser)
    options.add_mesa(parser)


def run(arguments: Namespace) -> int:
    arguments.file = arguments.file or _file_among(arguments.passes)
    if arguments.in_place and arguments.file == STANDARD_INPUT:
        raise UserError("--in-place needs a file, not standard input")
    config = config_for(arguments.file, arguments.target, arguments.mesa)
    named = _named_passes(arguments, config.opinfo)
    if arguments.rules or arguments.options:
        from nirls.cli.rule_passes import rule_passes  # most runs need no rule language

        named = [*rule_passes(arguments.rules, arguments.options, config.opinfo), *named]
    file, document = options.read_document(arguments.file)
    results: dict[Dump, Lowered] = {}
    left = Counter[str]()
    for dump, target in _plan(Analysis(document, config), named, arguments):
        try:
            lowered = lower(dump.shader, [*named, *(passes_for(target) if target else ())], config.opinfo)
        except Refusal as refusal:
            remark(f"{file.path}:{dump.row + refusal.row + 1}: cannot lower: {refusal}")
            return 1
        if lowered.edits:
            results[dump] = lowered
        if target:
            found = check_target(lowered.shader, opinfo_for(lowered.shader, config.opinfo), target)
            left.update(each.message for each in found if config.reports(each.code))
    if (arguments.rules or arguments.options) and not results:
        remark(f"{file.path}: no rule matches")
    for message, count in left.items():
        remark(f"{file.path}: left in {counted(count, 'instruction')}: {message}")
    code = _verify(file, results, config.opinfo) if arguments.verify else 0
    if code != 1:
        _write(file, results, arguments)
    return code


def _file_among(words: list[str]) -> str:
    """Take it out of them: in `--pass fneg FILE`, the option swallows the file too."""
    others = [word for word in words if not PASSES.keys() >= set(word.split(","))]
    if not others:
        raise UserError("name a FILE to lower, or - for standard input")
    words.remove(others[-1])
    return others[-1]


def _named_passes(arguments: Namespace, opinfo: OpInfo | None) -> list[Pass]:
    names = [name for listed in arguments.passes for name in listed.split(",")]
    for name in names:
        if name not in PASSES:
            raise UserError(no_such("pass", name, PASSES))
    if (arguments.only is not None or arguments.lower_packs) and "alu-to-scalar" not in names:
        raise UserError("--only and --lower-packs need --pass alu-to-scalar")
    only = None if arguments.only is None else [op.strip() for op in arguments.only.split(",")]
    tables = opinfo or for_dialect(old=False)
    for op in only or ():
        if tables.opcode(op) is None:
            raise UserError(no_such("opcode", op, tables.opcode_names))
        if op in SPLITTABLE_PACKS and not arguments.lower_packs:
            raise UserError(f"`{op}` is split only under --lower-packs")
    return [
        alu_to_scalar(only, arguments.lower_packs) if name == "alu-to-scalar" else PASSES[name]
        for name in names
    ]


def _plan(
    analysis: Analysis, named: list[Pass], arguments: Namespace
) -> Iterator[tuple[Dump, Target | None]]:
    """Each dump to lower, with its target. With no pass named, a comment or a setting may give the target."""
    document = analysis.document
    aims = [aim for task in analysis.tasks for aim in task.aims]
    chosen = list(zip(document.dumps, aims, strict=True))
    if arguments.dump is not None:
        picked = options.pick_dump(document, arguments.dump, arguments.file)
        chosen = [(picked, aims[arguments.dump - 1]._replace(is_last=True))]
    uses_targets = arguments.target or not named
    if uses_targets:
        _check_target_comments(analysis, arguments.file)
    if not named and not any(aim.target for _, aim in chosen):
        raise UserError("say what to lower, with --rule, --option, --pass or --target")
    for dump, (target, origin, is_last, *_) in chosen:
        # A dump that failed validation is to be refused, not passed over.
        if target and uses_targets and (is_last or caption(dump).is_failure):
            if origin == "comment" and arguments.target not in (None, target.name):
                remark(f"{arguments.file}:{dump.row + 1}: a comment sets the target to {target.name}")
            yield dump, target
        elif named:
            yield dump, None


def _check_target_comments(analysis: Analysis, path: str) -> None:
    """After a misspelt one, the dump would be lowered for another target."""
    known = analysis.config.targets
    for first_row, task in zip(analysis.document.section_rows, analysis.tasks, strict=False):
        for choice in task.directives.unknown_targets(known):
            raise UserError(f"{path}:{first_row + choice.row + 1}: {no_such('target', choice.name, known)}")


def _verify(file: TextFile, results: Mapping[Dump, Lowered], opinfo: OpInfo | None) -> int:
    """The exit code that `nirls verify` would give."""
    from nirls_ir.verify.search import verify  # the interpreter is slow to import
    from nirls_ir.verify.verdict import Outcome

    outcomes = set()
    for dump, lowered in results.items():
        verdict = verify(dump.shader, lowered.shader, opinfo)
        outcomes.add(verdict.outcome)
        remark(f"{file.path}:{dump.row + 1}: {verdict.heading}: {verdict.summary}")
    if not results:
        remark(f"{file.path}: nothing changed, so there is nothing to verify")
    return 1 if Outcome.DIFFERENT in outcomes else 3 if Outcome.NO_VERDICT in outcomes else 0


def _write(file: TextFile, results: Mapping[Dump, Lowered], arguments: Namespace) -> None:
    if arguments.diff:
        as_utf8 = file._replace(encoding="utf-8", byte_order_mark=b"")
        write_text(as_utf8, "".join(_patch(file, results)))
        return
    text = file.document.with_shaders({dump: lowered.shader for dump, lowered in results.items()}).text
    if not arguments.in_place:
        write_text(file, text)
    elif results:
        write_in_place(file, text)


def _patch(file: TextFile, results: Mapping[Dump, Lowered]) -> Iterator[str]:
    """A unified diff, straight from the edits: searching a long log for them would take far longer."""
    changes = {
        dump.row + edit.row: dump.shader.render(edit)
        for dump, lowered in results.items()
        for edit in lowered.edits
    }
    rows = [row for section in file.document.sections for row in section.rows]
    if file.byte_order_mark == BOM_UTF8:  # to `git apply` it is part of the first line
        rows[0] = f"\ufeff{rows[0]}"
        if first := changes.get(0):
            first[0] = f"\ufeff{first[0]}"
    hunks: list[range] = []
    for row in sorted(changes):
        start, stop = max(0, row - _CONTEXT_ROWS), min(len(rows), row + _CONTEXT_ROWS + 1)
        hunks.append(range(hunks.pop().start if hunks and start <= hunks[-1].stop else start, stop))
    if hunks:
        yield f"--- {file.path}\n+++ {file.path}\n"
    shift = 0
    for hunk in hunks:
        growth = sum(len(changes[row]) - 1 for row in hunk if row in changes)
        yield f"@@ -{hunk.start + 1},{len(hunk)} +{hunk.start + 1 + shift},{len(hunk) + growth} @@\n"
        for row in hunk:
            old, new = rows[row], changes.get(row, [rows[row]])
            marked = [f"-{old}"] * (old not in new) + [f"{' ' if each == old else '+'}{each}" for each in new]
            yield from (
                each if line_end(each) else f"{each}\n\\ No newline at end of file\n" for each in marked
            )
        shift += growth
