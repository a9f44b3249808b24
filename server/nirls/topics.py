"""All that can be explained by name, in one shape for `nirls explain` and for the manual."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from nirls.config import Config
from nirls.rules import RULES
from nirls_ir.diagnostics import Rule
from nirls_ir.opinfo.signatures import for_dialect
from nirls_ir.semantics.explain import Explanation, Item, Kind, explain, explainable_names
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.checks import legality_by_target
from nirls_passes.targets import EVERY_OPCODE, GROUPS, Target

_LONGEST_GROUP = 10


class Part(NamedTuple):
    """Under its title it has one of: sentences with names in backticks, code, or a list."""

    title: str
    text: str = ""
    code: str = ""
    items: tuple[Item, ...] = ()


class Topic(NamedTuple):
    name: str
    kind: str
    summary: str
    parts: tuple[Part, ...]


def catalogue(config: Config) -> dict[str, list[Topic]]:
    """What nirls itself defines, under the name of each list."""
    return {
        "rules": [_rule(each) for each in RULES.values()],
        "passes": [_pass(each) for each in PASSES.values()],
        "targets": [_target(each) for each in config.targets.values()],
    }


def topics_named(name: str, config: Config) -> list[Topic]:
    """A name can have several meanings: `fneg` is an opcode and a pass."""
    explanations = (explain(name, config.opinfo, kind) for kind in get_args(Kind))
    own = (topic for topics in catalogue(config).values() for topic in topics if topic.name == name)
    return [*(_op_info(each, config) for each in explanations if each), *own]


def topic_names(config: Config) -> frozenset[str]:
    return explainable_names(config.opinfo).union(RULES, PASSES, config.targets)


def _topic(name: str, kind: str, summary: str, *parts: Part) -> Topic:
    return Topic(name, kind, summary, tuple(part for part in parts if part.text or part.code or part.items))


def _rule(rule: Rule) -> Topic:
    return _topic(
        rule.code,
        "rule",
        rule.summary,
        Part("Severity", rule.severity),
        Part("Why", rule.why),
        Part("Example", code=rule.example.rstrip("\n")),
        Part("Fix", rule.fix),
    )


def _pass(which: Pass) -> Topic:
    return _topic(
        which.name,
        "pass",
        which.summary,
        Part("How", which.description),
        Part("Removes", _names(which.rules)),
    )


def _target(target: Target) -> Topic:
    scalar = _opcode_list(target.scalar - {EVERY_OPCODE})
    if EVERY_OPCODE in target.scalar:
        scalar = "every operation but moves and packs" + (scalar and f", and {scalar}")
    exceptions = _opcode_list(target.vec2_except)
    pairs = "allowed" + (exceptions and f", but not for {exceptions}")
    return _topic(
        target.name,
        "target",
        target.description,
        Part("Booleans", target.booleans),
        Part("Scalar only", scalar),
        Part("A 16-bit vec2 of those", pairs if target.vec2_16bit else ""),
        Part("Swizzles", target.swizzles),
        Part("Lacks", _names(sorted(target.missing_negations))),
        Part("Passes, in order", _names(each.name for each in passes_for(target))),
    )


def _op_info(explanation: Explanation, config: Config) -> Topic:
    opinfo = config.opinfo or for_dialect(old=False)
    opcode = opinfo.opcode(explanation.name) if explanation.kind == "opcode" else None
    legality = legality_by_target(opcode, config.targets.values()) if opcode else {}
    return _topic(
        explanation.name,
        explanation.kind,
        explanation.description,
        Part("Signature", code=explanation.signature),
        Part("Formula", code=explanation.formula),
        Part("Operands", items=explanation.operands),
        Part("Properties", items=explanation.properties),
        Part("Indices", items=explanation.indices),
        Part("Targets", items=tuple(Item(*each) for each in legality.items())),
    )


def _opcode_list(ops: frozenset[str]) -> str:
    """A group that is too long to spell out goes by the name that it has in the settings."""
    groups = [name for name, group in GROUPS.items() if len(group) > _LONGEST_GROUP and group <= ops]
    singles = sorted(ops.difference(*(GROUPS[name] for name in groups)))
    return ", ".join([*(f"`{op}`" for op in singles), *(f"the group `{name}`" for name in groups)])


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
