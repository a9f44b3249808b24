"""Which values of a rule must share a bit size, and which sizes those may be."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping

from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import AluType
from nirls_passes.algebraic.expressions import (
    Constant,
    Expression,
    RuleError,
    Value,
    Variable,
    nodes,
    variables,
)

_INTEGER_SIZES = frozenset((1, 8, 16, 32, 64))
_SIZES = {
    "int": _INTEGER_SIZES,
    "uint": _INTEGER_SIZES,
    "float": frozenset((16, 32, 64)),
    "bool": frozenset((1, 8, 16, 32)),
}


class BitSizes:
    """Raises RuleError for an unknown opcode, a wrong number of sources, or sizes that conflict."""

    def __init__(self, search: Expression, replace: Value | None, opinfo: OpInfo) -> None:
        self._opinfo = opinfo
        self._leader: dict[Value, Value] = {}
        self._allowed: dict[Value, frozenset[int]] = {}
        self._variables: dict[str, Variable] = {}
        self.mismatch: str | None = None
        """Why Mesa's generator would refuse the rule, although both sides fit at some sizes."""
        self._constrain(search)
        if replace is not None:
            self._add_replacement(search, replace)

    def allowed(self, value: Value) -> frozenset[int]:
        return self._allowed[self._find(value)]

    def given(self, matched: Mapping[Value, int]) -> dict[Value, int] | None:
        """The size of every value, from those of the search's root and variables. None if they do not fit."""
        chosen = {leader: min(sizes) for leader, sizes in self._allowed.items() if len(sizes) == 1}
        for value, size in matched.items():
            if size not in self.allowed(value) or chosen.setdefault(self._find(value), size) != size:
                return None
        return {value: chosen[leader] for value in self._leader if (leader := self._find(value)) in chosen}

    def cases(self) -> Iterator[dict[Value, int]]:
        """Each way to size all values, the most usual first."""
        choices = [sorted(sizes, key=(32, 16, 64, 8, 1).index) for sizes in self._allowed.values()]
        for sizes in itertools.product(*choices):
            chosen = dict(zip(self._allowed, sizes, strict=True))
            yield {value: chosen[self._find(value)] for value in self._leader}

    def _add_replacement(self, search: Expression, replace: Value) -> None:
        for variable in variables(replace):
            # A size that is written on a variable binds the search, on whichever side it stands.
            self._restrict(self._variables[variable.name], AluType("int", variable.bit_size or 0))
        visible: list[Value] = [search, *self._variables.values()]
        watched = {self._find(value): value for value in visible}
        before = {value: self.allowed(value) for value in watched.values()}
        self._constrain(replace)
        self._unite(search, replace)
        for value, sizes in before.items():
            name = f"`{value.name}`" if isinstance(value, Variable) else "the result"
            if len(sizes) > 1 and len(self.allowed(value)) == 1:
                self.mismatch = f"the replacement needs {name} to have {min(self.allowed(value))} bits"
        unfixed = [self._find(value) for value in before if len(self.allowed(value)) > 1]
        if len(set(unfixed)) < len(unfixed):
            self.mismatch = "the replacement needs values to share a size that the search leaves apart"
        known = {self._find(value) for value in nodes(search)}
        for value in nodes(replace):
            if len(self.allowed(value)) > 1 and self._find(value) not in known:
                raise RuleError(f"nothing decides the size of {value} in the replacement")

    def _constrain(self, value: Value) -> None:
        self._leader[value] = value
        self._allowed[value] = _INTEGER_SIZES
        if isinstance(value, Constant):
            if not isinstance(value.value, int) or isinstance(value.value, bool):
                self._restrict(
                    value, AluType("bool", 1) if isinstance(value.value, bool) else AluType("float", 0)
                )
            return
        self._restrict(value, AluType("int", value.bit_size or 0))
        if isinstance(value, Variable):
            self._unite(self._variables.setdefault(value.name, value), value)
            if value.required_type:
                self._restrict(
                    value, AluType(value.required_type, value.bit_size or int(value.required_type == "bool"))
                )
            return
        opcode = value.signature(self._opinfo)
        for source in value.sources:
            self._constrain(source)
        typed = list(zip(value.sources, opcode.input_types, strict=True))
        if value.is_unsized_conversion:
            sizes = _SIZES[opcode.output_type.base]
            self._narrow(value, sizes if opcode.output_type.base == "bool" else sizes - {1})
        else:
            typed.append((value, opcode.output_type))
        for operand, type_ in typed:
            self._restrict(operand, type_)
        for first, second in itertools.pairwise(operand for operand, type_ in typed if not type_.bit_size):
            self._unite(first, second)

    def _restrict(self, value: Value, type_: AluType) -> None:
        self._narrow(value, frozenset((type_.bit_size,)) if type_.bit_size else _SIZES[type_.base])

    def _narrow(self, value: Value, sizes: frozenset[int]) -> None:
        allowed = self.allowed(value)
        if not allowed & sizes:
            raise RuleError(f"{value} must have both {_either(allowed)} bits and {_either(sizes)}")
        self._allowed[self._find(value)] = allowed & sizes

    def _unite(self, first: Value, second: Value) -> None:
        leader, follower = self._find(first), self._find(second)
        if leader is not follower:
            self._narrow(second, self._allowed[leader])
            self._allowed[leader] = self._allowed.pop(follower)
            self._leader[follower] = leader

    def _find(self, value: Value) -> Value:
        while (leader := self._leader[value]) is not value:
            self._leader[value] = value = self._leader[leader]
        return value


def _either(sizes: frozenset[int]) -> str:
    return " or ".join(map(str, sorted(sizes)))
