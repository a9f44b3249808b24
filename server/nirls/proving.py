"""Verdicts on algebraic rules, kept between runs. A run that finds them all loads neither NumPy nor z3."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from nirls_ir import semantics, user_cache
from nirls_ir.opinfo.lookup import OpInfo
from nirls_passes import algebraic
from nirls_passes.algebraic.expressions import RuleError, search_opcode
from nirls_passes.algebraic.literals import NotLiteralError
from nirls_passes.algebraic.proving.verdict import Verdict
from nirls_passes.algebraic.python_files import WrittenRule, written_rules
from nirls_passes.algebraic.table import ListedRule

_LARGEST_CACHE = 10_000_000  # bytes; all of a release takes a tenth
_OPCODE = re.compile(r"\('[~!]?(\w+)")


class Question(NamedTuple):
    listed: ListedRule
    earlier: Sequence[ListedRule] = ()
    """The rules before it in its pass that may match the same instruction."""


class Proof(NamedTuple):
    """A rule and its verdict, whatever that is."""

    listed: ListedRule
    verdict: Verdict
    shield: ListedRule | None = None

    @classmethod
    def of(cls, question: Question, verdict: Verdict) -> Proof:
        position = verdict.shielded_by
        return cls(question.listed, verdict, None if position is None else question.earlier[position])

    @classmethod
    def of_unread(cls, listed: ListedRule, error: RuleError) -> Proof:
        if isinstance(error, NotLiteralError):
            return cls(listed, Verdict("unknown", f"{error}; a table from `nirls import-mesa` has it"))
        return cls(listed, Verdict("unknown", str(error), is_malformed=True))

    @property
    def is_failure(self) -> bool:
        return self.verdict.outcome == "wrong" and not self.verdict.is_expected_to_fail

    @property
    def label(self) -> str:
        return self.verdict.outcome + (" (XFAIL)" if self.verdict.is_expected_to_fail else "")

    @property
    def notes(self) -> list[str]:
        notes = list(self.verdict.notes)
        if self.shield:
            notes.insert(
                0, f"shielded: the rule at line {self.shield.line} takes every wrong case that was found"
            )
        return notes

    @property
    def message(self) -> str:
        return "; ".join((f"{self.label}: {self.verdict.summary}", *self.notes))


def questions_about(rules: Iterable[ListedRule]) -> Iterator[Question]:
    """For the rules of one pass, in order."""
    by_root: dict[str, tuple[ListedRule, ...]] = {}
    for listed in rules:
        root = search_opcode(listed.root_opcode)
        earlier = by_root.get(root, ())
        by_root[root] = (*earlier, listed)
        yield Question(listed, earlier)


def questions_in_python(source: str, path: str) -> list[tuple[WrittenRule, Question | Proof]]:
    """In the order of the file. A rule that cannot be read has its answer already. Raises SyntaxError."""
    found: list[tuple[WrittenRule, Question | Proof]] = []
    for rules in written_rules(source, path).values():
        questions = questions_about(rule.listed for rule in rules if not rule.error)
        found += [
            (rule, Proof.of_unread(rule.listed, rule.error) if rule.error else next(questions))
            for rule in rules
        ]
    return sorted(found, key=lambda each: each[0].node.lineno)


class Prover:
    def __init__(self, opinfo: OpInfo, uses_cache: bool = True) -> None:
        self._opinfo = opinfo
        self._cache = user_cache.path_of("proofs.tsv") if uses_cache else ""
        self._known = user_cache.read_entries(self._cache, _LARGEST_CACHE)

    def recall(self, question: Question) -> Proof | None:
        """Earlier rules matter only to a wrong one, so an edit leaves the verdicts after it standing."""
        verdict = self._recall(Question(question.listed))
        if verdict and verdict.outcome == "wrong":
            verdict = self._recall(question)
        return verdict and Proof.of(question, verdict)

    def verdict(self, question: Question) -> Verdict:
        alone = Question(question.listed)
        verdict = self._recall(alone) or self._judge(alone)
        if verdict.outcome != "wrong":
            return verdict
        return self._recall(question) or self._judge(question)

    def _recall(self, question: Question) -> Verdict | None:
        key = self._key(question)
        checksum, _, data = self._known.get(key, "").partition(" ")
        return Verdict(*json.loads(data)) if checksum == _digest(key, data) else None

    def _judge(self, question: Question) -> Verdict:
        from nirls_passes.algebraic.proving.judge import judge

        try:
            verdict = judge(question.listed.rule, self._opinfo, question.listed.pass_name, question.earlier)
        except RuleError as error:
            verdict = Verdict("unknown", str(error), is_malformed=True)
        key, data = self._key(question), json.dumps(verdict)
        self._known[key] = f"{_digest(key, data)} {data}"
        user_cache.append_entry(self._cache, f"{key}\t{self._known[key]}", _LARGEST_CACHE)
        return verdict

    def _key(self, question: Question) -> str:
        listed = question.listed
        return _digest(
            _prover_version(),
            str(self._opinfo.tables[0].version),
            str(listed.pass_name),
            *(_signature(self._opinfo, name) for name in dict.fromkeys(_OPCODE.findall(listed.text))),
            *(each.text for each in (listed, *question.earlier)),
        )


def _digest(*facts: str) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


@cache
def _signature(opinfo: OpInfo, name: str) -> str:
    opcode = opinfo.opcode(name)
    return repr(opcode and opcode._replace(float_controls=None))


@cache
def _prover_version() -> str:
    """A digest of the code that verdicts hang on, since a checkout changes between releases."""
    folders = [Path(package.__path__[0]) for package in (semantics, algebraic)]
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    if (z3 := find_spec("z3")) and z3.origin:
        files += [Path(z3.origin).with_name(name) for name in ("z3.py", "z3core.py")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
