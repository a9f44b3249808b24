"""The rules in a table from `nirls import-mesa`.

A table holds each rule as text, which costs a command that needs no rules almost nothing. A rule is
parsed when it is first asked for.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cache, cached_property

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.table import Table
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.rules import Rule, parse_rule

_FIRST_WORD = re.compile(r"'[~!]?(\w+)")


@dataclass(frozen=True)
class ListedRule:
    """A rule as it stands in a pass's list. What is not known of its place is None."""

    text: str
    pass_name: str | None = None
    index: int | None = None
    """Its place in the pass's list, from 0. Of the rules that match, Mesa applies the first."""
    path: str | None = None
    """In a table, from the root of the checkout."""
    line: int | None = None

    @cached_property
    def rule(self) -> Rule:
        """Raises RuleError."""
        return parse_rule(self.text)

    @property
    def is_core(self) -> bool:
        """Whether its pass is one that all drivers share."""
        return (self.pass_name or "").startswith("nir_")

    @property
    def is_readable(self) -> bool:
        try:
            return bool(self.rule)
        except RuleError:
            return False

    @cached_property
    def root_opcode(self) -> str:
        """That of the search expression, without parsing the rule."""
        found = _FIRST_WORD.search(self.text)
        return found[1] if found else ""


@cache
def rules_of(table: Table) -> dict[str, tuple[ListedRule, ...]]:
    """Each pass's rules, the core's passes first. A shipped table has none. Raises RuleError."""
    try:
        passes = table.section("algebraic_passes")
        listed: dict[str, list[ListedRule]] = {
            name: [] for name in sorted(passes, key=lambda name: passes[name]["order"])
        }
        for key, (line, text) in table.section("rules").items():
            name, index = key.split()
            listed[name].append(ListedRule(str(text), name, int(index), str(passes[name]["path"]), int(line)))
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise RuleError(f"the rules in {table.release} are damaged: run `nirls import-mesa` again") from None
    return {name: tuple(sorted(rules, key=lambda rule: rule.index or 0)) for name, rules in listed.items()}


def rule_table(opinfo: OpInfo | None) -> Table | None:
    """The table that the settings name, if it has rules."""
    return opinfo.tables[0] if opinfo and opinfo.pinned and opinfo.tables[0].section("rules") else None


def source_file(table: Table, rule: ListedRule) -> str | None:
    """The rule's file on this machine, if the checkout is still where it was imported from."""
    root = table.section("checkout").get("root")
    path = os.path.join(root, rule.path) if isinstance(root, str) and rule.path else ""
    return path if os.path.isfile(path) else None
