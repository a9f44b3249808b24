"""The passes that `nirls lower --rule` and `--option` ask for."""

from collections.abc import Iterable

from nirls.cli.output import remark
from nirls.errors import UserError
from nirls.mesa_rules import MesaRules
from nirls.spelling import no_such
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_passes.algebraic.applying import is_enabled, names_in, rules_pass, turned_on_by
from nirls_passes.algebraic.expressions import RuleError
from nirls_passes.algebraic.matching import pattern_for
from nirls_passes.algebraic.table import ListedRule
from nirls_passes.catalogue import Pass


def rule_passes(texts: list[str], option_lists: list[str], opinfo: OpInfo | None) -> list[Pass]:
    """The given rules run once, as one pass. Then the table's rules that need the options run to the end."""
    options = {
        each.strip().removeprefix("options->") for listed in option_lists for each in listed.split(",")
    }
    given = [_checked(text, opinfo or for_dialect(old=False)) for text in texts]
    passes = [rules_pass(given, options, repeats=False)] if given else []
    for listed in given:
        if is_enabled(listed.rule.condition, options) is False:
            remark(
                f"a rule is left out, since it applies only if {listed.rule.condition}; --option sets that"
            )
    mesa = None if not options else MesaRules.of(opinfo) if given else MesaRules.required(opinfo)
    core = [each for each in mesa.rules if each.is_core] if mesa else []
    needing = turned_on_by(options, core)
    for option in sorted(options - _names_in([*given, *needing])):
        known = _names_in([*given, *core])
        if option not in known:
            raise UserError(no_such("option", option, known))
        remark(f"`{option}` alone turns on no rule")
    return [*passes, rules_pass(needing, options, repeats=True)] if needing or not passes else passes


def _checked(text: str, opinfo: OpInfo) -> ListedRule:
    listed = ListedRule(text)
    try:
        pattern = pattern_for(listed.rule.search, listed.rule.replace, opinfo)
        pattern.require_known_conditions()
    except RuleError as error:
        raise UserError(f"cannot read the rule: {error}") from None
    if pattern.mismatch:
        remark(f"a rule applies only at some sizes, since {pattern.mismatch}")
    return listed


def _names_in(rules: Iterable[ListedRule]) -> set[str]:
    conditions = {listed.rule.condition for listed in rules if listed.is_readable}
    return {name for condition in conditions for atom in condition.atoms() for name in names_in(atom)}
