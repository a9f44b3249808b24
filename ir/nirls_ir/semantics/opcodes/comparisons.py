"""Comparisons and selections."""

from collections.abc import Callable

from nirls_ir.semantics import functions as f
from nirls_ir.semantics.expr import Expr, eq, ne, select
from nirls_ir.semantics.opcodes import BOOLEAN_SUFFIXES, VECTOR_SIZES, Formula, identity
from nirls_ir.semantics.opcodes.bits import wrapped_count

_Relation = Callable[[Expr, Expr], Expr]


def _unordered(a: Expr, b: Expr) -> Expr:
    return f.isnan(a) | f.isnan(b)


_RELATIONS: dict[str, _Relation] = {
    **{f"{kind}lt": lambda a, b: a < b for kind in "fiu"},
    **{f"{kind}ge": lambda a, b: a >= b for kind in "fiu"},
    "feq": eq,
    "ieq": eq,
    "fneu": ne,
    "ine": ne,
    "fltu": lambda a, b: (a < b) | _unordered(a, b),
    "fgeu": lambda a, b: (a >= b) | _unordered(a, b),
    "fequ": lambda a, b: eq(a, b) | _unordered(a, b),
    "fneo": lambda a, b: (a < b) | (a > b),
    "ford": lambda a, b: ~f.isnan(a) & ~f.isnan(b),
    "funord": _unordered,
    "bitz": lambda a, b: eq(a >> wrapped_count(b, a) & 1, 0),
    "bitnz": lambda a, b: ne(a >> wrapped_count(b, a) & 1, 0),
}


def _as_mask(relation: _Relation) -> Formula:
    return lambda a, b: select(relation(a, b), f.highest(f.unsigned(a).type), 0)


def _all_equal(a: list[Expr], b: list[Expr]) -> Expr:
    return f.all_of(map(eq, a, b))


def _any_unequal(a: list[Expr], b: list[Expr]) -> Expr:
    return f.any_of(map(ne, a, b))


def _selection(condition: Callable[[Expr], Expr]) -> Formula:
    return lambda a, b, c: select(condition(a), b, c)


def _agx_extreme(wins: _Relation, read: Callable[[Expr], Expr]) -> Formula:
    def formula(a: Expr, b: Expr) -> Expr:
        x, y = read(f.as_float(a)), read(f.as_float(b))
        return select(wins(x, y) | f.isnan(y), f.unsigned(a), f.unsigned(b))

    return formula


def _agx_extremes(read: Callable[[Expr], Expr]) -> dict[str, Formula]:
    return {
        "fmin_agx": _agx_extreme(lambda a, b: a < b, read),
        "fmax_agx": _agx_extreme(lambda a, b: a > b, read),
    }


FORMULAS: dict[str, Formula] = {
    **{name + suffix: relation for name, relation in _RELATIONS.items() for suffix in BOOLEAN_SUFFIXES},
    **{f"{name}_pan": _as_mask(relation) for name, relation in _RELATIONS.items()},
    **{
        f"b{suffix}{name.format(kind)}{size}": formula
        for name, formula in (("all_{}equal", _all_equal), ("any_{}nequal", _any_unequal))
        for suffix in BOOLEAN_SUFFIXES
        for kind in "fi"
        for size in VECTOR_SIZES
    },
    **{f"fall_equal{size}": _all_equal for size in VECTOR_SIZES},
    **{f"fany_nequal{size}": _any_unequal for size in VECTOR_SIZES},
    "slt": _RELATIONS["flt"],
    "sge": _RELATIONS["fge"],
    "seq": eq,
    "sne": ne,
    **{f"b{suffix}csel": _selection(identity) for suffix in BOOLEAN_SUFFIXES},
    "b32fcsel_mdg": lambda a, b, c: f.unsigned(select(a, b, c)),
    "bcsel_pan": _selection(lambda a: ne(a, 0)),
    "fcsel": _selection(lambda a: ne(a, 0)),
    "icsel_eqz": _selection(lambda a: eq(a, 0)),
    **{f"{kind}csel_gt": _selection(lambda a: a > 0) for kind in ("f", "i32")},
    **{f"{kind}csel_ge": _selection(lambda a: a >= 0) for kind in ("f", "i32")},
    **_agx_extremes(identity),
}

FLUSHING_SINGLES = _agx_extremes(f.flush_denormal)
"""These hand on bits, but compare them as floats, so flushing 32-bit denormals changes them."""
