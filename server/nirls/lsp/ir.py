"""The IR as features see it: shared, so never changed, and in a large function only as much as is needed."""

import gc
from functools import lru_cache
from threading import Lock, Timer

from nirls_ir.analysis.liveness import Liveness
from nirls_ir.analysis.slices import Dependences
from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Function
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader

_MOST_ROWS_READ_AT_ONCE = 1000
_SECONDS_TO_COLLECTION = 2.0

_shared = lru_cache(maxsize=2)(read_shader)
_building = Lock()  # after an edit, an editor asks for several features at once


def is_small(parsed: ParsedShader) -> bool:
    """Whether all of its IR can be built at a keystroke."""
    return len(parsed.lines) <= _MOST_ROWS_READ_AT_ONCE


def whole_function(parsed: ParsedShader, opinfo: OpInfo, row: int) -> Function | None:
    """The one around a row. The first call for a large one is slow, so make it in a thread."""
    with _building:
        shader = _shared(parsed, opinfo)
        if not is_small(parsed) and parsed.function_at(row) not in shader.built:
            _put_off_collection()
        return shader.function_at(row)


def _put_off_collection() -> None:
    """An IR is full of cycles. Those of earlier versions are freed while the user reads the answer."""

    def collect() -> None:
        gc.enable()
        gc.collect()

    if gc.isenabled():
        gc.disable()
        Timer(_SECONDS_TO_COLLECTION, collect).start()


def function_around(
    parsed: ParsedShader, opinfo: OpInfo, row: int, depth: int = 1, with_users: bool = True
) -> Function | None:
    """With at least the instruction at `row`, its users, and its producers `depth` levels up."""
    if is_small(parsed):
        return _shared(parsed, opinfo).function_at(row)
    return read_excerpt(parsed, opinfo, [row], depth, with_users).function_at(row)


# Of a function that `whole_function` gave.
liveness_of = lru_cache(maxsize=2)(Liveness)
dependences_of = lru_cache(maxsize=1)(Dependences)


def forget_functions() -> None:
    for cache in (_shared, liveness_of, dependences_of):
        cache.cache_clear()
