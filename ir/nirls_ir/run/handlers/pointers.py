"""Derefs: pointers into variables, and where those lie once the variables are lowered."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache

from nirls_ir.glsl_types import Array, Numeric, Opaque, describe_type
from nirls_ir.model.instrs import Deref
from nirls_ir.model.shader import Shader
from nirls_ir.model.variables import Variable
from nirls_ir.run.execution import Execution, Unmodelled
from nirls_ir.run.memory import Region, Role
from nirls_ir.run.numbers import parse_number, to_bits
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Term, Vector, hint, key_part

WILDCARD = "*"

_PRIVATE_MODES = ("function_temp", "shader_temp", "local", "global_temp")
_INPUT_MODES = ("shader_in", "uniform", "ubo", "system", "push_const", "constant")
_UNIQUE_SUFFIX = re.compile(r"[@#]\d+$")
_MOST_LEAVES = 16_384


class Pointer(Term):
    """It flows through moves and calls as any value does, but cannot be computed with."""

    __slots__ = ("path", "region", "type_name", "variable")

    def __init__(
        self, bit_size: int, region: Region, variable: Variable | None, path: Key, type_name: str
    ) -> None:
        Term.__init__(self, "pointer", bit_size, (), None, 0)
        self.region = region
        self.variable = variable  # None below a cast of an address
        self.path = path
        self.type_name = type_name

    def below(self, parts: Key, type_name: str) -> "Pointer":
        return Pointer(self.bit_size, self.region, self.variable, self.path + parts, type_name)


def deref(run: Execution, instr: Deref) -> Vector:
    return (_pointer(run, instr),) * (instr.dest.num_components or 1)


def _pointer(run: Execution, instr: Deref) -> Pointer:
    if instr.var:
        return Pointer(instr.dest.bit_size or 32, _region(run, instr.var), instr.var, (), instr.type_name)
    source = run.read(instr.srcs[0])
    parent = source[0]
    if not isinstance(parent, Pointer):
        parent = _cast_of_address(run, instr, source)
    if instr.deref_type == "cast":
        if parent.path[-1:] != (instr.type_name,) and describe_type(parent.type_name) != instr.type:
            raise Unmodelled
        return parent
    if instr.index is None:
        return parent.below((instr.member or WILDCARD + parent.type_name,), instr.type_name)
    index = run.index(instr.index)
    if instr.deref_type == "ptr_as_array":
        if index.value != 0 and parent.variable:
            raise Unmodelled
        return parent if index.value == 0 else parent.below(("+", key_part(index)), instr.type_name)
    length, is_vector = subscripts(parent.type_name)
    if length and (index.value is None or index.value >= length):
        run.forbid(run.terms.alu("uge", index, run.terms.const(length)))
    return parent.below((CHANNEL, key_part(index)) if is_vector else (key_part(index),), instr.type_name)


def _cast_of_address(run: Execution, instr: Deref, address: Vector) -> Pointer:
    """Each type has a region of its own, so what is reached through two types is two places."""
    mode, type_name = instr.modes[0], instr.type_name
    if mode in _PRIVATE_MODES and instr.deref_type == "cast" and address[0].op != "input":
        raise Unmodelled
    role = Role.INPUT if mode in _INPUT_MODES else Role.MEMORY
    region = run.region((mode, type_name), role, Port(mode, f"{type_name} *"))
    return Pointer(instr.dest.bit_size or 32, region, None, tuple(map(key_part, address)), type_name)


@cache
def subscripts(type_name: str) -> tuple[int | None, bool]:
    """How many elements a type has, and whether those are a vector's channels."""
    match describe_type(type_name):
        case Array(length=length):
            return length, False
        case Numeric(num_components=num_components, columns=columns):
            return (columns, False) if columns > 1 else (num_components, True)
    return None, False


def _region(run: Execution, variable: Variable) -> Region:
    if variable.mode in ("function_temp", "local"):
        return run.locals.get(variable) or run.local(variable, _initializer(run, variable))
    if variable not in run.variables:
        name, mode = _stable_name(run, variable), variable.mode
        # The application may overwrite a uniform's initializer.
        initial = None if mode == "uniform" else _initializer(run, variable)
        if mode in _PRIVATE_MODES:
            region = run.region((name, mode), Role.PRIVATE, Port(mode, name), initial)
        else:
            role = (
                output_role(run)
                if mode == "shader_out"
                else Role.INPUT
                if mode in _INPUT_MODES
                else Role.MEMORY
            )
            region = run.region((name,), role, Port(mode, name, mode == "shader_in"), initial)
        run.variables[variable] = region
    return run.variables[variable]


def _stable_name(run: Execution, variable: Variable) -> str:
    """Mesa tells namesakes apart by a number that changes from dump to dump."""
    if variable.mode in _PRIVATE_MODES:
        return variable.name
    if _stable_name not in run.cache:
        run.cache[_stable_name] = Counter(bare_name(name[1:]) for name in run.shader.parsed.globals)
    bare = bare_name(variable.name)
    if bare and run.cache[_stable_name][bare] <= 1:
        return bare
    namesakes = [
        each
        for each in run.shader.variables.values()
        if bare_name(each.name) == bare and each.mode not in _PRIVATE_MODES
    ]
    if bare and len(namesakes) <= 1:
        return bare

    def described(each: Variable) -> str:
        return f"{bare}@{each.mode}@{each.location}@{min(each.components, default=0)}@{each.type_name}"

    return (
        described(variable) if [*map(described, namesakes)].count(described(variable)) <= 1 else variable.name
    )


def bare_name(name: str) -> str:
    return _UNIQUE_SUFFIX.sub("", name)


def output_role(run: Execution) -> Role:
    """In these stages, other invocations write the outputs too."""
    return Role.MEMORY if run.stage in ("TESS_CTRL", "MESH") else Role.OUTPUT


def _initializer(run: Execution, variable: Variable) -> Callable[[Key, int], Term] | None:
    if not (variable.initializer and (text := variable.initializer.removeprefix("=").strip())):
        return None
    run, terms = run.weakly, run.terms

    @cache
    def numbers() -> dict[Key, tuple[str, str]]:
        words = text.replace("{", "").replace("}", "").split(",")
        found = list(leaves(variable.type_name, dict))
        if len(words) != len(found) or not all(type_ for _, type_ in found):
            return {}
        return {path: (word, type_.base) for (path, type_), word in zip(found, words, strict=True) if type_}

    def number(path: Key, bit_size: int) -> Term:
        word, kind = numbers()[path]
        if kind == "float" and (bits := run.layout.initializers.get((word.strip(), bit_size))) is not None:
            return terms.const(bits, bit_size)
        run.has_rounded_initializer |= kind == "float"
        term = terms.const(to_bits(parse_number(word, kind), bit_size), bit_size)
        if kind != "float" or "0x" in word:
            return term
        # Two floats that print alike may still differ.
        return hint(terms.make("printed", bit_size, (term,), (variable.name, path)), kind)

    def initial(key: Key, bit_size: int) -> Term:
        if text == "null":
            return terms.const(0, bit_size)
        if key in numbers():
            return number(key, bit_size)
        value = (
            terms.undef(bit_size)
            if numbers()
            else run.unknown("a struct's initializer", bit_size, text, *key)
        )
        for path in numbers():
            value = terms.select(terms.equal(key, path), number(path, bit_size), value)
        return value

    return initial


def leaves(
    type_name: str, structs: Callable[[], Mapping[str, Mapping[str, str]]]
) -> Iterator[tuple[Key, Numeric | None]]:
    """The path to each number in a type, in the order of an initializer. None is an opaque part."""
    found = 0
    pending: list[tuple[Key, str]] = [((), type_name)]
    while pending:
        path, name = pending.pop()
        type_ = describe_type(name)
        if (found := found + 1) > _MOST_LEAVES or len(path) > 64:
            raise Unmodelled
        if isinstance(type_, Array):
            if not type_.length or type_.length > _MOST_LEAVES:
                raise Unmodelled
            pending += [((*path, at), type_.element) for at in reversed(range(type_.length))]
        elif isinstance(type_, Numeric):
            for column in [(at,) for at in range(type_.columns)] if type_.columns > 1 else [()]:
                yield from (((*path, *column, *channel), type_) for channel in channels(type_.num_components))
        elif members := structs().get(name):
            pending += [((*path, member), its_type) for member, its_type in members.items()]
        else:
            yield path, None


@cache
def channels(num_components: int) -> tuple[Key, ...]:
    """A scalar has no channel, so that a deref of one channel of a vector leads to the same place."""
    return ((),) if num_components == 1 else tuple((CHANNEL, at) for at in range(num_components))


@lru_cache(maxsize=4)
def struct_members(shader: Shader) -> dict[str, dict[str, str]]:
    """The type of each member that the shader mentions, by the name of its struct."""
    structs: dict[str, dict[str, str]] = {}
    for instr in shader.instrs:
        if isinstance(instr, Deref) and instr.member and instr.parent:
            structs.setdefault(instr.parent.type_name, {})[instr.member] = instr.type_name
    return structs


def declaration(run: Execution, variable: Variable) -> Variable:
    later = run.layout.declared.get(variable.name, variable)
    return later if (later.mode, later.type_name) == (variable.mode, variable.type_name) else variable


def bound_resource(run: Execution, pointer: Pointer, sort: str) -> tuple[Port, Key, Key]:
    """The port, key and own name of a `texture` or an `image`."""
    name = pointer.region.name + pointer.path
    if run.layout.binds_resources and pointer.variable:
        variable, terms = declaration(run, pointer.variable), run.terms
        first = variable.binding if sort == "texture" else variable.driver_location
        type_, index = variable.type, terms.const(0)
        for part in pointer.path:
            if isinstance(type_, Array) and not isinstance(part, str):
                step = part if isinstance(part, Term) else terms.const(part)
                index = terms.alu("iadd", terms.scaled(index, type_.length or 0), step)
                type_ = type_.element_type
        if isinstance(type_, Opaque) and first is not None:
            return Port(sort, "unit"), (f"{sort}#", key_part(terms.offset(index, first))), name
    return Port(sort, pointer.region.port.name), name, name
