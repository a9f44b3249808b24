"""The IR as features see it: shared, so never changed, and in a large function only as much as is needed."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock, Timer
from typing import TypeVar, cast

from nirls_ir.model.excerpt import read_excerpt
from nirls_ir.model.reader import read_shader
from nirls_ir.model.shader import Function, Shader
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.text.parsed_shader import ParsedShader

T = TypeVar("T")

_MOST_ROWS_READ_AT_ONCE = 1000
_SECONDS_TO_RELEASE = 0.25  # by then, the request for the next version has its answer


class _Owner:
    """An IR is full of cycles, but none leads here. So it goes with its last user, without the collector."""

    def __init__(self, parsed: ParsedShader, opinfo: OpInfo) -> None:
        self.shader = read_shader(parsed, opinfo)

    def __del__(self) -> None:
        Timer(_SECONDS_TO_RELEASE, _release, [self.shader]).start()


def _release(shader: Shader) -> None:
    shader.release()
    _analyses.pop(shader, None)


_owner = lru_cache(maxsize=2)(_Owner)
_building = Lock()  # after an edit, an editor asks for several features at once
_analyses = defaultdict[Shader, dict[object, object]](dict)
_small_shader = lru_cache(maxsize=2)(read_shader)


def is_small(parsed: ParsedShader) -> bool:
    """Whether all of its IR can be built at a keystroke."""
    return len(parsed.lines) <= _MOST_ROWS_READ_AT_ONCE


@contextmanager
def whole_function(parsed: ParsedShader, opinfo: OpInfo, row: int) -> Iterator[Function | None]:
    """The one around a row. Keep no part of it afterwards. A large one is slow at first, so use a thread."""
    with _building:
        owner = _owner(parsed, opinfo)
        function = owner.shader.function_at(row)
    yield function


def analysis_of(function: Function, analyse: Callable[[Function], T]) -> T:
    """Of a function that `whole_function` gave. It is kept for as long as that is."""
    known = _analyses[function.shader]
    if (function, analyse) not in known:
        known[function, analyse] = analyse(function)
    return cast(T, known[function, analyse])


def function_around(
    parsed: ParsedShader, opinfo: OpInfo, row: int, depth: int = 1, with_users: bool = True
) -> Function | None:
    """With at least the instruction at `row`, its users, and its producers `depth` levels up."""
    if is_small(parsed):
        return _small_shader(parsed, opinfo).function_at(row)
    return read_excerpt(parsed, opinfo, [row], depth, with_users).function_at(row)


def forget_functions() -> None:
    _owner.cache_clear()
    _small_shader.cache_clear()
