"""Textures: smooth, seeded functions of their coordinates."""

from collections.abc import Sequence
from operator import itemgetter

from nirls_ir.model.instrs import Tex
from nirls_ir.opinfo.traits import texture_source_type
from nirls_ir.run.execution import Execution, Read, Unmodelled
from nirls_ir.run.handlers.pointers import Pointer, bound_resource
from nirls_ir.run.handlers.subgroups import if_quad_is_whole
from nirls_ir.run.layout import STRICT_SAMPLING
from nirls_ir.run.places import CHANNEL, Port
from nirls_ir.run.terms import Key, Term, Vector, hint, key_part, split_key

_SAMPLING = ("tex", "txb", "txl", "txd", "tex_prefetch")
_IMPLICIT = ("tex", "txb", "lod", "tex_prefetch")
_ONE = 0x3F80_0000
_COUNTS = ("txs", "query_levels", "texture_samples")
_NAMING = ("texture", "sampler")

Coordinate = tuple[str, Term, str]
"""What it stands for, its value, and whether that is a `float` or an `int`."""


class Field:
    """32-bit numbers that vary smoothly with the coordinates. One that is zero adds nothing."""

    def __init__(self, run: Execution, port: Port, coordinates: Sequence[Coordinate], kind: str) -> None:
        self._run, self._port, self._kind = run, port, kind
        floats = {
            role: run.terms.alu("i2f32", term) if its_kind == "int" else _single(run, term)
            for role, term, its_kind in sorted(coordinates, key=itemgetter(0))
            if term.value != 0
        }
        self._roles, self._floats = tuple(floats), tuple(floats.values())

    def read(self, key: Key, name: Key = ()) -> Term:
        run, (place, indices) = self._run, split_key(self._port, key)
        term = run.terms.make("field", 32, indices + self._floats, (place, self._roles, self._kind))
        run.reads.append(Read(name or key, run.guard, term))
        return hint(term, self._kind)


def _single(run: Execution, term: Term) -> Term:
    return hint(term, "float") if term.bit_size == 32 else run.terms.alu("f2f32", term)


def tex(run: Execution, instr: Tex) -> Vector:
    terms, bit_size = run.terms, instr.dest.bit_size
    sources = {role: run.read(src) for role, src in zip(instr.src_types, instr.srcs, strict=True)}
    if any(role.startswith("backend") for role in sources) or bit_size not in (16, 32):
        raise Unmodelled
    (port, texture, name), (_, sampler, _) = (_resource(run, instr, role, sources) for role in _NAMING)
    variant: Key = () if instr.op in _SAMPLING else (instr.op,)
    variant += tuple(text for role, text in instr.fields if role in ("gather_component", "offsets"))
    if sampler != texture and instr.op in (*_SAMPLING, "tg4", "lod"):
        variant = (*sampler, *variant)
    if projector := sources.pop("projector", None):
        scale = terms.alu("frcp", projector[0])
        for role in {"coord", "comparator"} & sources.keys():
            sources[role] = tuple(terms.alu("fmul", term, scale) for term in sources[role])
    coordinates = [
        (f"{role}{at}", term, texture_source_type(instr.op, role))
        for role, vector in sources.items()
        if not role.startswith(_NAMING)
        for at, term in enumerate(vector)
    ]
    # A source of zero adds nothing, yet level 0 is not the level that the derivatives would choose.
    if run.stage == "FRAGMENT" and instr.op in ("txl", "txd"):
        coordinates.append(("explicit", terms.const(_ONE), "float"))
    if "comparator" in sources:
        coordinates.append(("shadow", terms.const(_ONE), "float"))
    is_uniform = all(term.value is not None for term in sources.get("coord", ()))
    takes_derivatives = run.stage == "FRAGMENT" and instr.op in _IMPLICIT and not is_uniform
    is_float = instr.op not in _COUNTS and (instr.dest_type is None or instr.dest_type.base == "float")
    field = Field(run, port, coordinates, "float" if is_float else "int")

    def texel(channel: int) -> Term:
        tail = (*variant, CHANNEL, channel)
        term = field.read(texture + tail, name + tail)
        if takes_derivatives:
            run.samples.add((term, run.active))
            term = if_quad_is_whole(run, term) if STRICT_SAMPLING in run.layout.assumptions else term
        if instr.op in _COUNTS:
            term = terms.offset(terms.alu("iand", term, terms.const(0xFFF)), 1)
        return terms.alu("f2fmp", term) if is_float and bit_size == 16 else terms.resized(term, bit_size)

    return tuple(map(texel, range(instr.dest.num_components)))


def _resource(run: Execution, instr: Tex, role: str, sources: dict[str, Vector]) -> tuple[Port, Key, Key]:
    """The port, key and own name of the texture or the sampler. The key is empty if there is none."""
    for source, vector in sources.items():
        if source.startswith((f"{role}_deref", f"{role}_handle")):
            if isinstance(vector[0], Pointer):
                return bound_resource(run, vector[0], "texture")
            key: Key = ("handle", *map(key_part, vector))
            return Port("texture", "handle"), key, key
    number = dict(instr.fields).get(role, "")
    if not number.isdecimal():
        return Port("texture", number), (number,) * bool(number), (number,)
    offset = run.terms.resized(hint(sources.get(f"{role}_offset", (run.terms.const(0),))[0], "index"), 32)
    key = ("texture#", key_part(run.terms.offset(offset, int(number))))
    return Port("texture", "unit"), key, key
