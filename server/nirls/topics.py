"""All that can be explained by name, in one shape for `nirls explain` and for the manual."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from nirls.config import Config
from nirls.rules import RULES
from nirls_ir.diagnostics import Rule
from nirls_ir.opinfo.lookup import OpInfo, for_dialect
from nirls_ir.semantics.explain import Explanation, Item, Kind, explain, explainable_names
from nirls_passes.catalogue import PASSES, Pass, passes_for
from nirls_passes.standing import standings
from nirls_passes.targets import Target, back_ends_for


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
        "targets": [_target(each, _opinfo(config)) for each in config.targets.values()],
    }


def topics_named(name: str, config: Config) -> list[Topic]:
    """A name can have several meanings: `fneg` is an opcode and a pass."""
    explanations = (explain(name, config.opinfo, kind) for kind in get_args(Kind))
    own = (topic for topics in catalogue(config).values() for topic in topics if topic.name == name)
    return [*(_op_info(each, config) for each in explanations if each), *own]


def topic_names(config: Config) -> frozenset[str]:
    return explainable_names(config.opinfo).union(RULES, PASSES, config.targets)


def _opinfo(config: Config) -> OpInfo:
    return config.opinfo or for_dialect(old=False)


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


def _target(target: Target, opinfo: OpInfo) -> Topic:
    back_end = back_ends_for(target, opinfo)[0]
    exceptions = _names(back_end.vec2_except)
    pairs = "allowed" + (exceptions and f", but not for {exceptions}")
    cases = back_end.cases
    return _topic(
        target.name,
        "target",
        target.description,
        Part("Release", f"Mesa {cases.table.version}; `--mesa` shows another" if cases else ""),
        Part(
            "Booleans",
            back_end.booleans + ", and a select's condition as wide as its data" * back_end.sized_selects,
        ),
        Part("Scalar only", _names(back_end.scalar)),
        Part("A 16-bit vec2 of those", pairs if back_end.vec2_16bit else ""),
        Part("An 8-bit vec4 of those", _names(back_end.vec4_8bit)),
        *(Part(f"At most {count} channels", _names(ops)) for count, ops in back_end.channels),
        *(Part(f"Not at {size} bits", _names(ops)) for size, ops in back_end.missing_sizes),
        Part("Swizzles", back_end.swizzles),
        Part(
            "Cases",
            f"for {len(cases.handled)} operations; `nirls explain NAME` says whether it has a given one"
            if cases
            else "",
        ),
        Part("Also accepts", _names(each for each in back_end.accepts if each[0] != "!")),
        Part("Lacks", _names(each[1:] for each in back_end.accepts if each[0] == "!")),
        Part("Passes, in order", _names(each.name for each in passes_for(target))),
    )


def _op_info(explanation: Explanation, config: Config) -> Topic:
    grouped = standings(explanation.kind, explanation.name, config.targets.values(), _opinfo(config))
    return _topic(
        explanation.name,
        explanation.kind,
        explanation.description,
        Part("Signature", code=explanation.signature),
        Part("Formula", code=explanation.formula),
        Part("Operands", items=explanation.operands),
        Part("Properties", items=explanation.properties),
        Part("Indices", items=explanation.indices),
        Part("Targets", items=tuple(Item(", ".join(names), words) for words, names in grouped.items())),
    )


def _names(names: Iterable[str]) -> str:
    """A target's list may take some out again with a `!`."""
    quoted = [f"`{name}`" for name in names]
    exceptions = ", ".join(each.replace("!", "") for each in quoted if "!" in each)
    return ", ".join(each for each in quoted if "!" not in each) + (exceptions and f", but not {exceptions}")
