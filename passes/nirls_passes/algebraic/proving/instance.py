"""A rule at one choice of bit sizes, as expressions over its variables."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nirls_ir.constants import as_float
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Opcode
from nirls_ir.semantics import functions as f
from nirls_ir.semantics.definition import Source, define
from nirls_ir.semantics.expr import BOOL, Expr, Type, const, eq, fp, input_, ne, select, substitute
from nirls_passes.algebraic.expressions import (
    Constant,
    Expression,
    RuleError,
    Value,
    Variable,
    constant_bits,
    nodes,
    variables,
)
from nirls_passes.algebraic.proving.assumptions import STRUCTURAL_CONDITIONS, assumption
from nirls_passes.algebraic.proving.domains import CONDITIONS_ON_WRAPPING, outside_domain
from nirls_passes.algebraic.proving.freedom import (
    CONDITIONS_ON_USES,
    Comparison,
    Freedom,
    has_free_zeros,
    moves_sources,
)
from nirls_passes.algebraic.rules import Rule

_EXPRESSION_CONDITIONS = STRUCTURAL_CONDITIONS | CONDITIONS_ON_USES | CONDITIONS_ON_WRAPPING
_MOST_SIGN_CHOICES = 6
# The sign of a zero source changes more than the sign of a zero result.
_READ_SIGN_OF_ZERO = ("frcp", "frsq", "fdiv", "fpow", "fcopysign_pco")

InputKey = tuple[str, int]
"""A variable's name and one of its channels."""


class Channel(NamedTuple):
    bits: Expr
    undefined: Expr | None = None


def can_match(search: Value, sizes: Mapping[Value, int]) -> bool:
    """A float constant matches only where the size holds it exactly."""
    return all(
        as_float(constant_bits(node.value, sizes[node]), sizes[node]) == node.value
        for node in nodes(search)
        if isinstance(node, Constant) and isinstance(node.value, float)
    )


def _either(*flags: Expr | None) -> Expr | None:
    present = [flag for flag in flags if flag is not None]
    return f.any_of(present) if present else None


class Instance:
    """With a `tolerance`, results that are so close agree. With `is_real`, only finite floats count."""

    def __init__(
        self,
        rule: Rule,
        sizes: Mapping[Value, int],
        freedom: Freedom,
        opinfo: OpInfo,
        tolerance: float = 0,
        is_real: bool = False,
    ) -> None:
        self.rule, self.sizes, self.opinfo, self.tolerance = rule, sizes, opinfo, tolerance
        self.is_real = is_real
        self.version = opinfo.tables[0].version
        self.comparison = Comparison.of(rule, freedom, opinfo)
        self.variables: dict[str, list[Expr]] = {}
        self.floats: set[str] = set()
        """The variables that an opcode reads as floats."""
        self.promises: dict[str, list[Expr]] = {}
        """What the conditions on each variable say."""
        self.unknown_conditions: set[str] = set()
        self._mode = freedom.mode
        self._valid_booleans: list[Expr] = []
        self._results: dict[object, list[Channel]] = {}
        self._constants: dict[tuple[int, int], Channel] = {}
        self._sign_choices: Iterator[bool] = iter(())
        self._sign_choice_count = 0

        # One channel stands for any number of them, unless a swizzle tells them apart.
        has_swizzle = any(variable.swizzle for variable in variables(rule.replace))
        num_components = self._num_components(rule.search) or (2 if has_swizzle else 1)
        self._bind(rule.search, num_components, "uint")
        self.before = self._evaluate(rule.search, num_components, is_search=True)
        self.after = self._evaluate(rule.replace, num_components, is_search=False)
        assumed = f.all_of(
            [const(True, BOOL), *itertools.chain(*self.promises.values()), *self._valid_booleans]
        )
        self.assumed = assumed
        undefined = [channel.undefined for channel in self.before if channel.undefined is not None]
        self.applies = assumed & ~f.all_of(undefined) if len(undefined) == num_components else assumed
        """The rule's conditions hold, and the search expression has a value."""
        self.fails = assumed & f.all_of(map(self._differs_from, self._allowed_results(num_components)))

    @property
    def inputs(self) -> list[Expr]:
        return [channel for channels in self.variables.values() for channel in channels]

    def _allowed_results(self, num_components: int) -> Iterable[list[Channel]]:
        """The search expression's, for each sign that `nsz` lets its zeros take."""
        if self._sign_choice_count > _MOST_SIGN_CHOICES:
            raise RuleError(f"over {_MOST_SIGN_CHOICES} of its zeros may take either sign")
        for choices in itertools.product((False, True), repeat=self._sign_choice_count):
            self._sign_choices = iter(choices)
            yield self._evaluate(self.rule.search, num_components, is_search=True)

    def _differs_from(self, allowed: Sequence[Channel]) -> Expr:
        differences = [const(False, BOOL)]
        for channel, (before, after) in enumerate(zip(allowed, self.after, strict=True)):
            if self.comparison.is_used(channel):
                differs = ~self.comparison.agree(before.bits, after.bits, self.tolerance)
                differs = differs if after.undefined is None else differs | after.undefined
                differences.append(differs if before.undefined is None else differs & ~before.undefined)
        return f.any_of(differences)

    def _signature(self, node: Expression) -> Opcode:
        return node.signature(self.opinfo, self.sizes[node])

    def _num_components(self, value: Value) -> int:
        """How many channels a search expression can match, or 0 for any number."""
        if not isinstance(value, Expression):
            return 0
        opcode = self._signature(value)
        if value.channel is not None or opcode.output_size:
            return opcode.output_size if value.channel is None else 1
        sources = zip(value.sources, opcode.input_sizes, strict=True)
        return min(
            filter(None, (self._num_components(source) for source, size in sources if not size)), default=0
        )

    def _bind(self, value: Value, num_components: int, base: str) -> None:
        """Make the inputs of a search expression's variables, and note what its conditions promise."""
        if isinstance(value, Variable):
            channels = self.variables.setdefault(value.name, [])
            channels += [
                input_((value.name, each), self.sizes[value]) for each in range(len(channels), num_components)
            ]
            if base == "float":
                self.floats.add(value.name)
            if value.condition and value.condition != "is_undef":
                promise = assumption(value, channels[:num_components], base, self.version)
                if promise is None:
                    self.unknown_conditions.add(value.condition)
                else:
                    self.promises.setdefault(value.name, []).append(promise)
        elif isinstance(value, Expression):
            opcode, moved = self._signature(value), moves_sources(value, self.opinfo)
            if value.condition and value.condition not in _EXPRESSION_CONDITIONS:
                self.unknown_conditions.add(value.condition)
            if value is self.rule.search and self.comparison.read_floats and moved:
                base = "float"
            for source, type_, size in zip(
                value.sources, opcode.input_types, opcode.input_sizes, strict=True
            ):
                self._bind(
                    source,
                    size or num_components,
                    "float" if source in moved and base == "float" else type_.base,
                )

    def _evaluate(self, value: Value, num_components: int, is_search: bool) -> list[Channel]:
        if isinstance(value, Constant):
            key = constant_bits(value.value, self.sizes[value]), self.sizes[value]
            return [
                self._constants.setdefault(key, Channel(const(key[0], Type("uint", key[1]))))
            ] * num_components
        if isinstance(value, Variable):
            channels = self.variables[value.name]
            swizzle = [*(value.swizzle or range(num_components)), *[0] * num_components][:num_components]
            undefined = const(True, BOOL) if is_search and value.condition == "is_undef" else None
            return [Channel(channels[each if each < len(channels) else 0], undefined) for each in swizzle]
        opcode = self._signature(value)
        if opcode.output_size:
            num_components = 1 if value.channel is not None and is_search else num_components
        sources = [
            self._evaluate(source, size or num_components, is_search)
            for source, size in zip(value.sources, opcode.input_sizes, strict=True)
        ]
        result = (
            self._search_step(value, opcode, sources) if is_search else self._apply(value, opcode, sources)
        )
        if value.channel is not None:
            return [result[min(value.channel, len(result) - 1)]] * num_components
        return (result + result[-1:] * num_components)[:num_components]

    def _search_step(self, node: Expression, opcode: Opcode, sources: list[list[Channel]]) -> list[Channel]:
        """An instruction that was matched has the freedoms that the rule asked of it."""
        is_nsz, gives_float = has_free_zeros(node) and not self.tolerance, opcode.output_type.base == "float"
        reads_sign = node.opcode in _READ_SIGN_OF_ZERO or opcode.output_type.base in ("int", "uint")
        for position, type_ in enumerate(opcode.input_types):
            if type_.base == "float":
                sources[position] = [
                    self._relax(node, each, is_nsz and reads_sign) for each in sources[position]
                ]
            elif type_.base == "bool" and sources[position][0].bits.bit_size > 1:
                self._valid_booleans += [eq(bits, 0) | eq(bits, -1) for bits, _ in sources[position]]
        result = self._apply(node, opcode, sources)
        if gives_float:
            result = [self._relax(node, each, is_nsz and node is not self.rule.search) for each in result]
        if not opcode.is_per_channel:
            return result
        columns = ([source[each].bits for source in sources] for each in range(len(result)))
        return [
            Channel(bits, _either(undefined, outside_domain(node, column, bool(self.tolerance))))
            for (bits, undefined), column in zip(result, columns, strict=True)
        ]

    def _relax(self, node: Expression, channel: Channel, may_flip_zero: bool) -> Channel:
        """A float that goes into or comes out of a matched instruction."""
        bits, number = channel.bits, f.as_float(channel.bits)
        excluded = [channel.undefined]
        if self.is_real:
            excluded.append(~f.isfinite(number))
        else:
            excluded += [f.isnan(number)] if "nnan" in node.flags else []
            excluded += [eq(fp("fp_abs", number), math.inf)] if "ninf" in node.flags else []
        if may_flip_zero:
            choice = next(self._sign_choices, None)
            self._sign_choice_count += choice is None
            bits = f.unsigned(select(ne(number, 0), number, -number)) if choice else bits
        return Channel(bits, _either(*excluded))

    def _apply(self, node: Expression, opcode: Opcode, sources: list[list[Channel]]) -> list[Channel]:
        key = opcode.name, tuple(map(tuple, sources))
        if key not in self._results:
            self._results[key] = self._expand(node, opcode, sources)
        return self._results[key]

    def _expand(self, node: Expression, opcode: Opcode, sources: list[list[Channel]]) -> list[Channel]:
        operands = zip((*node.sources, node), (*opcode.input_types, opcode.output_type), strict=True)
        bit_size = next((self.sizes[operand] for operand, type_ in operands if not type_.bit_size), 32)
        definition = define(opcode, bit_size, self._mode, self.version)
        if definition is None:
            raise RuleError(f"the meaning of `{opcode.name}` is not known")
        flags: Sequence[Expr | None] = definition.undefined
        if any(channel.undefined is not None for source in sources for channel in source):
            flags = definition.undefined_given_sources()

        def expand_channel(channel: int) -> list[Channel]:
            def value_of(key: Source) -> Expr:
                bits, undefined = sources[key.position][channel if key.channel is None else key.channel]
                if key.is_undefined_flag:
                    return f.unsigned(const(False, BOOL) if undefined is None else undefined)
                return bits

            copy = partial(substitute, value_of=value_of, copies={})
            pairs = zip(definition.results, flags, strict=True)
            return [Channel(copy(result), None if flag is None else copy(flag)) for result, flag in pairs]

        counts = (len(source) for source, size in zip(sources, opcode.input_sizes, strict=True) if not size)
        return [each for channel in range(max(counts, default=1)) for each in expand_channel(channel)]
