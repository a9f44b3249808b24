"""Mesa's algebraic rules as code actions: each that matches at the cursor, and the way to its source."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import attrs
from lsprotocol import types as lsp

from nirls.errors import UserError
from nirls.lsp.ir import whole_function
from nirls.lsp.offers import QUICK_FIX, REWRITE, Offer, Selection
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot, lsp_range
from nirls.mesa_rules import MesaRules
from nirls_ir.model.instrs import Alu
from nirls_ir.text.document import Dump
from nirls_passes.algebraic.expressions import expressions
from nirls_passes.algebraic.options import ALWAYS
from nirls_passes.algebraic.table import ListedRule, source_file
from nirls_passes.catalogue import Pass
from nirls_passes.targets import back_ends_for

_OPEN_RULE = "nirls.openRule"
_LONGEST_RESULT = 70  # characters in a title
_MISSING_OPCODES = ("unsupported-opcode", "unsupported-negate")


@attrs.frozen
class RuleRef:
    text_document: lsp.TextDocumentIdentifier  # whose settings name the table
    pass_name: str
    index: int


def register(server: Server) -> None:
    server.offer(QUICK_FIX, _quick_fixes)
    server.offer(REWRITE, _rewrites)
    server.handle_command(_OPEN_RULE, RuleRef, _open)


def rules_at(snapshot: Snapshot, dump: Dump, row: int) -> list[ListedRule]:
    """Those of the settings' table that match at a row of the dump, the core's first."""
    rules = MesaRules.of(snapshot.analysis.config.opinfo)
    if not rules:
        return []
    from nirls_passes.algebraic.applying import matching_rules  # most sessions have no table

    with whole_function(dump.shader, rules.opinfo, row) as function:
        if not (function and isinstance(alu := function.by_row.get(row), Alu)):
            return []
        return [listed for listed, _ in matching_rules(function.shader, alu, rules.rules)]


def title_of(listed: ListedRule) -> str:
    """Such as `('fexp2', ('fmul', ('flog2', a), b)) if lower_fpow`."""
    result, condition = str(listed.rule.replace), listed.rule.condition
    if len(result) > _LONGEST_RESULT:
        result = result[: _LONGEST_RESULT - 1] + "…"
    where = "" if listed.pass_name == "nir_opt_algebraic" else f", in {listed.pass_name}"
    return f"`{result}`" + ("" if condition == ALWAYS else f" if `{condition}`") + where


def pass_of(listed: ListedRule, row: int) -> Pass:
    from nirls_passes.algebraic.applying import rule_at

    return rule_at(listed, row)


def location_of(rules: MesaRules, listed: ListedRule) -> lsp.Location | None:
    """None if the checkout is no longer where it was imported from."""
    path, row = source_file(rules.table, listed), max(0, (listed.line or 1) - 1)
    return lsp.Location(Path(os.path.abspath(path)).as_uri(), lsp_range(row, 0, row, 0)) if path else None


def _rewrites(selection: Selection) -> Iterator[Offer]:
    snapshot, rules = selection.snapshot, MesaRules.of(selection.snapshot.analysis.config.opinfo)
    if not (rules and len(selection.rows) == 1):
        return
    row = selection.rows.start
    matching = {title_of(listed): listed for listed in reversed(rules_at(snapshot, selection.dump, row))}
    for title, listed in reversed(matching.items()):
        yield Offer(f"Rewrite as {title}", partial(_edits, selection, listed, row))
    for title, listed in reversed(matching.items()):
        if source_file(rules.table, listed):
            words = f"Open {os.path.basename(listed.path or '')}:{listed.line}, the rule for {title}"
            ref = RuleRef(lsp.TextDocumentIdentifier(snapshot.uri), listed.pass_name or "", listed.index or 0)
            yield Offer.of_command(words, _OPEN_RULE, ref)


def _quick_fixes(selection: Selection) -> Iterator[Offer]:
    snapshot, dump = selection.snapshot, selection.dump
    opinfo, (target, _) = snapshot.analysis.config.opinfo, snapshot.analysis.target(dump)
    if not (opinfo and target and MesaRules.of(opinfo)):
        return
    back_end = back_ends_for(target, opinfo, dump.shader)[0]

    def missing_opcodes(listed: ListedRule) -> int:
        built = {node.opcode for node in expressions(listed.rule.replace)}
        return sum(back_end.has_case(op) is False for op in built)

    for diagnostic in selection.to_fix(lambda each: each.code in _MISSING_OPCODES):
        row = diagnostic.location.row - dump.row
        lowerings = sorted(filter(_is_lowering, rules_at(snapshot, dump, row)), key=missing_opcodes)
        for listed in lowerings:
            is_best = listed is lowerings[0] and diagnostic.code == "unsupported-opcode"
            edits = partial(_edits, selection, listed, row)
            yield selection.quick_fix(
                [diagnostic], f"Lower as Mesa does, to {title_of(listed)}", edits, is_best
            )


def _is_lowering(listed: ListedRule) -> bool:
    """A rule of the core's that gets rid of its opcode."""
    built = (node.opcode for node in expressions(listed.rule.replace))
    return listed.is_core and listed.rule.search.opcode not in built


def _edits(selection: Selection, listed: ListedRule, row: int) -> list[lsp.TextEdit]:
    return selection.lowered([pass_of(listed, row)], [row])


async def _open(server: Server, ref: RuleRef) -> None:
    rules = MesaRules.required(server.snapshot(ref.text_document.uri).analysis.config.opinfo)
    listed = next((each for each in rules.passes.get(ref.pass_name, ()) if each.index == ref.index), None)
    location = listed and location_of(rules, listed)
    if not (listed and location):
        raise UserError("That rule is no longer there. Run `nirls import-mesa` again.")
    if server.capability("window.show_document.support"):
        params = lsp.ShowDocumentParams(location.uri, take_focus=True, selection=location.range)
        await server.window_show_document_async(params)
    else:
        server.show(f"The rule is at {rules.place(listed)}", lsp.MessageType.Info)
