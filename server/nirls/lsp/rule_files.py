"""Proves the algebraic rules in an open Python file as it changes. The file is parsed, never run."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from lsprotocol import types as lsp

from nirls.lsp.encoding import Encoding
from nirls.lsp.progress import Progress
from nirls.lsp.server import Server
from nirls.lsp.snapshot import Snapshot, lsp_range
from nirls.printable import printable
from nirls_ir.opinfo.lookup import for_dialect

if TYPE_CHECKING:
    from nirls.proving import Proof
    from nirls_passes.algebraic.python_files import WrittenRule

_Result = TypeVar("_Result")

# `(('fadd'` and the like. The extension sends no Python file without one.
_START_OF_A_RULE = re.compile(r"""\(\s*\(\s*['"][~!]?([a-z]\w+)""")
_TYPING_PAUSE_SECONDS = 0.15
_SECONDS_BETWEEN_REPORTS = 1.0

# Its own thread, so that a proof never holds up a request or a shader's diagnostics.
_prover = ThreadPoolExecutor(1, "prover")


def is_rule_file(snapshot: Snapshot) -> bool:
    if not snapshot.uri.endswith(".py"):
        return False
    text, opinfo = snapshot.document.text, for_dialect(False)
    names = (found[1] for found in _START_OF_A_RULE.finditer(text))
    return any(opinfo.opcode(name) or opinfo.opcode(f"{name}32") or "nir_algebraic" in text for name in names)


def register(server: Server) -> None:
    tasks: dict[str, asyncio.Task[None]] = {}

    def follow(server: Server, uri: str) -> None:
        if task := tasks.pop(uri, None):
            task.cancel()
        snapshot = server.documents.get(uri)
        if snapshot and is_rule_file(snapshot):
            tasks[uri] = server.spawn(_check(server, snapshot))
        elif task:
            server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    server.document_listeners.append(follow)


async def _in_thread(work: Callable[..., _Result], *arguments: object) -> _Result:
    return await asyncio.wrap_future(_prover.submit(work, *arguments))


async def _check(server: Server, snapshot: Snapshot) -> None:
    """Rules are judged outwards from the edit, and reported as they come."""
    from nirls.proving import Proof, Prover, Question, questions_in_python

    await asyncio.sleep(_TYPING_PAUSE_SECONDS)
    try:
        rules = await _in_thread(questions_in_python, snapshot.document.text, snapshot.uri)
    except SyntaxError:
        return  # Python's own tools say so, and the last diagnostics stay
    prover = await _in_thread(Prover, snapshot.analysis.config.opinfo or for_dialect(False))
    proofs = await _in_thread(
        lambda: [each if isinstance(each, Proof) else prover.recall(each) for _, each in rules]
    )
    edited_line = (snapshot.edited_row or 0) + 1
    pending = [
        (at, each) for at, (_, each) in enumerate(rules) if proofs[at] is None and isinstance(each, Question)
    ]
    pending.sort(key=lambda each: abs(rules[each[0]][0].node.lineno - edited_line))

    def publish() -> None:
        found = (
            _diagnostic(snapshot, rule, proof)
            for (rule, _), proof in zip(rules, proofs, strict=True)
            if proof
        )
        params = lsp.PublishDiagnosticsParams(snapshot.uri, list(filter(None, found)), snapshot.version)
        server.text_document_publish_diagnostics(params)

    due = 0.0
    with Progress(server, "Proving rules") as progress:
        for at, question in progress.over(pending):
            proofs[at] = Proof.of(question, await _in_thread(prover.verdict, question))
            if monotonic() >= due:
                publish()
                due = monotonic() + _SECONDS_BETWEEN_REPORTS
    publish()


def _diagnostic(snapshot: Snapshot, rule: WrittenRule, proof: Proof) -> lsp.Diagnostic | None:
    """A rule that is not wrong is marked only while it is edited, to show that it was looked at."""
    node, verdict = rule.node, proof.verdict
    first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
    if proof.is_failure:
        code, severity = (
            "wrong-rule",
            lsp.DiagnosticSeverity.Warning if proof.shield else lsp.DiagnosticSeverity.Error,
        )
    elif verdict.is_malformed:
        code, severity = "malformed-rule", lsp.DiagnosticSeverity.Error
    elif snapshot.edited_row is not None and first <= snapshot.edited_row <= last:
        code, severity = "rule-verdict", lsp.DiagnosticSeverity.Information
    elif verdict.outcome == "wrong":
        code, severity = "wrong-rule", lsp.DiagnosticSeverity.Hint
    else:
        return None

    def column(row: int, utf8_offset: int) -> int:
        text = snapshot.document.row(row)
        return snapshot.encoding.units(text, Encoding.UTF8.column(text, utf8_offset))

    where = lsp_range(first, column(first, node.col_offset), last, column(last, node.end_col_offset or 0))
    message = printable(verdict.reason if verdict.is_malformed else proof.message)
    return lsp.Diagnostic(where, message, severity, code, source="nirls")
