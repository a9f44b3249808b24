"""From the grammar's rules to nodes: one function for each rule, under the rule's name.

A builder gets its rule's children in order: a token as its text, a rule as what its builder made,
and None for an absent `[optional]`.
"""

import re
from functools import lru_cache

from nirls_ir.constants import float_bits
from nirls_ir.opinfo.indices import NAME_OF_PRINTED
from nirls_ir.syntax import nodes as n

Pointee = tuple[tuple[str, ...], str, str]

_VARIABLE_FLAG = re.compile(
    "bindless|centroid|sample|patch|invariant|per_view|per_primitive|per_vertex|ray_query|fb_fetch_output"
)
_TYPE_QUALIFIER = re.compile(
    r"none|coherent|restrict|volatile|readonly|writeonly|reorderable|speculatable|atomic|sparse"
    r"|highp|mediump|lowp|[a-z]+(?:-[a-z]+)+"
)
_UNNAMED = "(null)"  # as Mesa prints a function that has no name at all
_IMAGE_TYPE = re.compile(r"(?:[iu](?:64)?|v)?(?:image|subpassInput)|vbuffer")


def start(node: n.Node | None, comment: str | None, note: str | None) -> n.Statement:
    note = note.removeprefix("error:").strip() if note else ""
    return n.Statement(n.Blank() if node is None else node, (comment or "").rstrip(), note)


def token(*pieces: str) -> str:
    """No rule: a terminal that spans several pieces."""
    return "".join(pieces)


def _gather(*children: object) -> tuple[object, ...]:
    return children


sources = suffixes = blocks = words = parameters = constant_formats = _gather
indices = index_groups = index_comments = _gather
channel = phi_source = copy = texture_operands = texture_source = texture_field = _gather

# ---- Operands


@lru_cache(maxsize=256)
def _size(text: str) -> tuple[int, int]:
    bit_size, _, num_components = text.partition("x")
    return int(bit_size), int(num_components or 1)


@lru_cache(maxsize=4096)
def _channels(swizzle: str) -> tuple[int, ...]:
    return tuple(n.CHANNELS.get(letter, n.NO_SUCH_CHANNEL) for letter in swizzle[1:])


def _listed(parenthesised: str) -> tuple[str, ...]:
    return tuple([item.strip() for item in parenthesised[1:-1].split(",")])


def _numbers(parenthesised: str) -> tuple[str, ...]:
    """Mesa prints floats in the application's locale, which may have a decimal comma."""
    if "." not in parenthesised and parenthesised.count(",") > parenthesised.count(", "):
        parenthesised = re.sub(r"(?<=\d),(?=\d{6})", ".", parenthesised)
    return _listed(parenthesised)


@lru_cache(maxsize=1024)
def value(divergence: str | None, size: str, name: str, debug_name: str | None) -> n.Def:
    return n.Def(name, *_size(size), divergence or "", debug_name[1:] if debug_name else "")


def old_value(num_components: str, bit_size: str | None, divergence: str | None, name: str) -> n.Def:
    return n.Def(name, int(bit_size or 32), int(num_components[3:]), divergence or "")


def register(_divergence: str | None, name: str, element: n.Element | None, mask: str | None) -> n.Register:
    return n.Register(name, element, _channels(mask) if mask else None)


def element(offset: str, indirect: str | None, _end: str) -> n.Element:
    return n.Element(int(offset), indirect)


@lru_cache(maxsize=4096)
def source(
    minus: str | None,
    name: str,
    element: n.Element | None,
    suffixes: tuple[str, ...],
    inline: str | None,
    swizzle: str | None,
) -> n.Source:
    # Earlier suffixes are a debug name whose definition is not in sight.
    swizzle = swizzle or (suffixes[-1] if suffixes else None)
    channels = _channels(swizzle) if swizzle else None
    return n.Source(name, channels, minus is not None, False, element, _numbers(inline) if inline else None)


def absolute_source(minus: str | None, _abs: str, *operand_and_end: object) -> n.Source:
    return source(minus, *operand_and_end[:-1])._replace(absolute=True)


# ---- Instructions


def flags(*flags: str) -> tuple[str, ...]:
    return tuple([flag[1:] for flag in flags])


def alu(
    dest: n.Dest,
    op: str,
    exact: str | None,
    flags: tuple[str, ...],
    sources: tuple[n.Source, ...],
    controls: str | None,
) -> n.Alu:
    named = tuple(controls[2:].replace("preserve:", "").replace(",", " ").split()) if controls else ()
    return n.Alu(dest, op, sources, exact is not None, flags, named)


def _ssa(dest: n.Dest) -> n.Def:
    if isinstance(dest, n.Register):
        raise ValueError("a register cannot take this instruction's result")
    return dest


def _formatted(text: str) -> str:
    return text.strip("/* ").replace(",", ".")


def _bits_of(number: str, size: int) -> int:
    if number.startswith("0x"):
        return int(number.replace(" ", ""), 16)
    if number.isalpha():
        return int(number == "true")
    if "." not in number:
        return int(number) % (1 << size) if number[0] == "-" and size <= 64 else int(number)
    try:
        return float_bits(float(number), size)
    except (KeyError, OverflowError):
        raise ValueError("no float of this size has that value") from None


def constant(dest: n.Dest, _op: str, *children: tuple[str, ...]) -> n.Constant:
    *channels, groups = children
    listed = [_numbers(group) for group in groups]
    result = _ssa(dest)
    values = tuple([_bits_of(number, result.bit_size) for number, *_ in channels])
    formats = tuple(
        (*map(_formatted, own), *(group[at] for group in listed if at < len(group)))
        for at, (_, *own) in enumerate(channels)
    )
    return n.Constant(result, values, formats)


def undefined(dest: n.Dest, _op: str) -> n.Undefined:
    return n.Undefined(_ssa(dest))


@lru_cache(maxsize=4096)
def _index(text: str) -> tuple[str, str]:
    text = re.sub(r"/\*[^*]*\*/", "", text).strip()
    if text.startswith(("io location", "location=")):
        return "io_semantics", text.removeprefix("io ")
    found = re.fullmatch(r"([\w-]+) *(?:= *(.*)|\((.*)\))", text)
    if not found:
        return "", text
    name = found[1].replace("-", "_")
    return NAME_OF_PRINTED.get(name, name), found[2] or found[3] or ""


def _commented(comments: tuple[str, ...]) -> list[str]:
    return [item for comment in comments for item in comment[2:-2].split(",")]


def intrinsic(
    dest: n.Dest | None,
    op: str,
    sources: tuple[n.Source, ...] | None,
    groups: tuple[tuple[str, ...], ...],
    comments: tuple[str, ...],
) -> n.Intrinsic:
    printed = groups[-1] if groups else ()
    variables = tuple(name for group in groups[:-1] for name in group)
    if printed and all(item.strip().removeprefix("-").isdecimal() for item in printed):
        named = tuple(map(_index, _commented(comments)))
        return n.Intrinsic(dest, op, sources or (), named, tuple(map(int, printed)), variables)
    return n.Intrinsic(dest, op, sources or (), tuple(map(_index, printed)), (), variables)


def unbalanced_intrinsic(op: str, sources: tuple[n.Source, ...]) -> n.Intrinsic:
    return n.Intrinsic(None, op, sources)


def texture(
    dest: n.Dest,
    result: str | None,
    op: str,
    operands: tuple[str | tuple[n.Source | str, str | None], ...],
) -> n.Texture:
    sources, roles, fields = [], [], []
    for operand in operands:
        if isinstance(operand, str):
            fields.append(("", operand[1:-1]))
            continue
        what, role = operand[0], (operand[1] or "")[1:-1]
        if isinstance(what, str):
            fields.append((role, what))
        else:
            sources.append(what)
            roles.append(role)
    return n.Texture(dest, op, tuple(sources), tuple(roles), result, tuple(fields))


def untyped_texture(dest: n.Dest, op: str, operands: tuple[str, ...]) -> n.Texture:
    return texture(dest, None, op, operands)


def _type(name: str) -> str:
    """A type's name, less the suffix that tells apart two types of one name."""
    return re.sub(r"(?<=.)#\d+$", "", name) if "#" in name else name.strip()


def pointee(modes: str, precision: str | None, name: str | None) -> Pointee:
    return tuple(modes.split("|")), _type(name or ""), (precision or "").strip()


def deref_var(dest: n.Dest, _op: str, name: str | None, pointee: Pointee) -> n.Deref:
    return n.Deref(dest, "var", (), *pointee, name or "")


def deref_array(
    dest: n.Dest, op: str, parent: n.Source, index: n.Source | str, pointee: Pointee, in_bounds: str | None
) -> n.Deref:
    kind = op.removeprefix("deref_")
    if not isinstance(index, str):
        return n.Deref(dest, kind, (parent, index), *pointee, in_bounds=bool(in_bounds))
    if index == "*":
        return n.Deref(dest, "wildcard", (parent,), *pointee)
    return n.Deref(dest, kind, (parent,), *pointee, subscript=int(index), in_bounds=bool(in_bounds))


def deref_struct(dest: n.Dest, _op: str, parent: n.Source, member: str | None, pointee: Pointee) -> n.Deref:
    return n.Deref(dest, "struct", (parent,), *pointee, member or "")


def deref_cast(
    dest: n.Dest,
    _op: str,
    _cast: str,
    parent: n.Source,
    pointee: Pointee,
    groups: tuple[tuple[str, ...], ...],
    comments: tuple[str, ...],
) -> n.Deref:
    printed = [item for group in groups for item in group] + _commented(comments)
    return n.Deref(dest, "cast", (parent,), *pointee, indices=tuple(map(_index, printed)))


def phi(dest: n.Dest, _op: str, *incoming: tuple[str, n.Source]) -> n.Phi:
    return n.Phi(dest, tuple([source for _, source in incoming]), tuple([block for block, _ in incoming]))


def argument(name: str | None, source: n.Source) -> tuple[str, n.Source]:
    return name or "", source


def _function_name(start: str | None, rest: str | None) -> str:
    return f"{start} {rest.strip()}" if start and rest else start or _UNNAMED


def call(
    op: str, callee: str, rest: str | None, pointer: n.Source | None, *arguments: tuple[str, n.Source]
) -> n.Call:
    name, sources = _function_name(callee, rest), tuple([source for _, source in arguments])
    if pointer:
        return n.Call(op, name, (pointer, *sources), indirect=True)
    return n.Call(op, name, sources, words=arguments[0][0] if arguments else "")


def jump(op: str) -> n.Jump:
    return n.Jump(op)


def goto(op: str, target: str, condition: n.Source | None, otherwise: str | None) -> n.Jump:
    if condition and otherwise:
        return n.Jump(op, (condition,), (target, otherwise))
    return n.Jump(op, (), (target,))


def register_handle(source: n.Source) -> n.Handle:
    return n.Handle(source)


def parallel_copy(*copies: tuple[n.Dest | n.Handle, n.Source | n.Handle]) -> n.ParallelCopy:
    sides = [side.source if isinstance(side, n.Handle) else side for pair in copies for side in pair]
    return n.ParallelCopy(copies, tuple(side for side in sides if isinstance(side, n.Source)))


# ---- Control flow


def impl(name: str | None, rest: str | None) -> n.Impl:
    has_old_parameters = rest and re.search(r"\breturning\b|,|@", rest)
    return n.Impl(_function_name(name, None if has_old_parameters else rest))


def label(divergence: str | None, name: str, edges: n.Edges | None) -> n.Label:
    return n.Label(name, edges, divergence or "")


def edges(_keyword: str, preds: tuple[str, ...], succs: tuple[str, ...] | None) -> n.Edges:
    return n.Edges(preds, succs)


def successors(_keyword: str, succs: tuple[str, ...]) -> n.Edges:
    return n.Edges(None, succs)


def if_open(condition: n.Source, *_hint: str) -> n.If:
    return n.If((condition,))


def else_open() -> n.Brace:
    return n.Brace("else")


def loop_open(*_divergence_and_hint: str | None) -> n.Brace:
    return n.Brace("loop")


def continue_open() -> n.Brace:
    return n.Brace("continue")


def close() -> n.Brace:
    return n.Brace("close")


# ---- Declarations


def field(key: str, text: str | None) -> n.Field:
    return n.Field(key[:-1], (text or "").strip())


def variable(
    before: tuple[str, ...],
    interpolation: str,
    after: tuple[str, ...],
    location: str | None,
    compact: str | None,
    initializer: str | None,
) -> n.Variable:
    mode = next((word for word in reversed(before) if not _VARIABLE_FLAG.fullmatch(word)), "")
    at = 0
    while at < len(after) - 2 and _TYPE_QUALIFIER.fullmatch(after[at]):
        at += 1
    if any(map(_IMAGE_TYPE.match, after[at + 1 : -1])):  # the word at hand is an image's format
        at = next(later for later in range(at + 1, len(after)) if _IMAGE_TYPE.match(after[later]))
    if at < len(after) - 1 and _TYPE_QUALIFIER.fullmatch(after[at]):  # the name is empty
        at += 1
    return n.Variable(
        " ".join(after[at + 1 :]),
        mode,
        _type(after[at]) if after else "",
        (*(word for word in before if word != mode), interpolation, *after[:at], *filter(None, [compact])),
        _listed(location) if location else (),
        initializer[1:].strip() if initializer else None,
    )


def register_decl(
    num_components: str | None, bit_size: str | None, _divergence: str | None, name: str, length: str | None
) -> n.RegisterDecl:
    components = int(num_components.removeprefix("vec").removeprefix("x")) if num_components else 1
    return n.RegisterDecl(name, int(bit_size or 32), components, int(length or 0))


def parameter(size: str, name: str | None) -> n.Parameter:
    return n.Parameter(*_size(size), name or "")


def attributes(*attributes: str) -> tuple[str, ...]:
    return tuple(attribute[1:-1] for attribute in attributes)


def function_decl(
    name: str | None, rest: str | None, listed: tuple[n.Parameter, ...], attributes: tuple[str, ...]
) -> n.FunctionDecl:
    return n.FunctionDecl(_function_name(name, rest), len(listed), listed, attributes)


def counted_function_decl(
    name: str | None, rest: str | None, count: str, attributes: tuple[str, ...]
) -> n.FunctionDecl:
    return n.FunctionDecl(_function_name(name, rest), int(count.split()[0]), None, attributes)


def old_function_decl(name: str, _returning: str) -> n.FunctionDecl:
    return n.FunctionDecl(name, None, None)


def preamble(function: str) -> n.Aside:
    return n.Aside("preamble", function)


def struct_open(text: str) -> n.Aside:
    return n.Aside("struct", text)


def member(text: str) -> n.Aside:
    return n.Aside("member", text)


def remark(text: str) -> n.Aside:
    return n.Aside("remark", text)


def elision(text: str) -> n.Aside:
    return n.Aside("elision", text)
