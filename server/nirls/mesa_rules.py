"""The algebraic rules of an imported table, and which of them are behind a pass of a log."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from nirls.errors import UserError
from nirls_ir.history.log import Entry, Log
from nirls_ir.model.reader import read_shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.table import Table
from nirls_ir.text.refusal import Refusal
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.table import ListedRule, rule_table, rules_of, source_file

if TYPE_CHECKING:
    from nirls_passes.algebraic.replay import Explanation


class MesaRules(NamedTuple):
    """Those of the table that the settings name."""

    opinfo: OpInfo
    table: Table
    passes: dict[str, tuple[ListedRule, ...]]

    @classmethod
    def of(cls, opinfo: OpInfo | None) -> "MesaRules | None":
        table = rule_table(opinfo)
        try:
            return cls(opinfo, table, rules_of(table)) if opinfo and table else None
        except RuleError as error:
            raise UserError(str(error)) from None

    @classmethod
    def required(cls, opinfo: OpInfo | None) -> "MesaRules":
        if rules := cls.of(opinfo):
            return rules
        raise UserError(
            "this needs Mesa's rules: make a table with `nirls import-mesa CHECKOUT -o TABLE`, "
            "and name it with --mesa or in nirls.toml"
        )

    @property
    def rules(self) -> list[ListedRule]:
        """The core's come first."""
        return [each for listed in self.passes.values() for each in listed]

    def place(self, listed: ListedRule) -> str:
        """`FILE:LINE`, on this machine if the checkout is still here."""
        return f"{source_file(self.table, listed) or listed.path}:{listed.line}"

    def describe(self, listed: ListedRule) -> str:
        return f"{self.place(listed)}: rule {listed.index}: {listed.rule}"

    def explain(
        self, log: Log, entry: Entry, pass_name: str, check_in: Callable[[], None] = lambda: None
    ) -> "Explanation":
        """What this list of rules did to make the dump."""
        from nirls_passes.algebraic.replay import twins

        found = self._replay(log, entry, pass_name, (), check_in)
        if not any(twins(listed, self.passes[pass_name]) for listed in {each.listed for each in found.fired}):
            return found
        # The shader's other passes ran under the same options, and may tell the twins apart.
        others = {
            each.pass_name: each for each in log.history_of(entry).entries if each.pass_name != pass_name
        }
        options: set[str] = set()
        for name, other in others.items():
            if name in self.passes:
                with suppress(UserError):
                    options.update(self._replay(log, other, name, (), check_in).options)
        informed = self._replay(log, entry, pass_name, options, check_in) if options else found
        return informed if informed.unexplained <= found.unexplained else found

    def _replay(
        self, log: Log, entry: Entry, pass_name: str, options: Iterable[str], check_in: Callable[[], None]
    ) -> "Explanation":
        from nirls_passes.algebraic.replay import explain

        previous = log.previous(entry)
        if previous is None:
            raise UserError(f"dump {entry.number} is the first of its shader, so no change can be seen")
        for each in (previous, entry):
            if each.damage:
                raise UserError(f"dump {each.number} is {each.damage}")
        shaders = previous.dump.shader, entry.dump.shader
        try:
            return explain(*shaders, self.passes[pass_name], self.opinfo, options, check_in)
        except Refusal as refusal:
            raise UserError(f"cannot replay line {previous.dump.row + refusal.row + 1}: {refusal}") from None


def rule_as_json(listed: ListedRule) -> dict[str, object]:
    where = {"pass": listed.pass_name, "index": listed.index, "path": listed.path, "line": listed.line}
    return {**where, "rule": str(listed.rule)}


def rules_by_row(
    rules: MesaRules | None, log: Log, entry: Entry, check_in: Callable[[], None] = lambda: None
) -> dict[int, list[ListedRule]]:
    """By the row that they replaced in the previous dump. Empty unless an algebraic pass made the dump."""
    by_row: dict[int, list[ListedRule]] = {}
    if rules and entry.pass_name in rules.passes:
        with suppress(UserError):
            for fired in rules.explain(log, entry, entry.pass_name, check_in).fired:
                if fired.listed not in by_row.setdefault(fired.row, []):
                    by_row[fired.row].append(fired.listed)
    return by_row


def guilty_rules(rules: MesaRules | None, log: Log, entry: Entry, row: int | None) -> list[ListedRule] | None:
    """Those behind a fault at a row of the dump. None if there is no algebraic pass to replay."""
    if rules and entry.pass_name in rules.passes:
        from nirls_passes.algebraic.replay import rules_behind

        with suppress(UserError):
            explanation = rules.explain(log, entry, entry.pass_name)
            return rules_behind(explanation, read_shader(entry.dump.shader, rules.opinfo), row)
    return None
