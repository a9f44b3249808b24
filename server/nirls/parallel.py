"""An ordered map on all cores.

Workers are forked, so they inherit the items and the function, and only results are pickled. Each
starts on a contiguous share, because neighbours in a log are alike and keep its caches warm. One
that runs out helps the others from the far end of their shares.

It is for the command alone. The language server has threads, and a fork would copy the locks that they hold.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import IO, TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from mmap import mmap

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

SMALLEST_SHARE = 500_000
"""In characters of NIR. Less is done before another worker has warmed up."""

_is_sharing = False  # while all cores are at work, a map inside the map starts no more workers


class _Worker(NamedTuple):
    process: int
    results: IO[bytes]


def is_sharing() -> bool:
    """Whether this runs inside a map that has workers, be it in the parent or in one of them."""
    return _is_sharing


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    size: int,
    progress: Callable[[int], None] = lambda begun: None,
    meanwhile: Callable[[], object] = lambda: None,
) -> list[_Result]:
    """`[function(item) for item in items]`, where all the items amount to `size` characters of NIR.

    `function` may run in another process, and now and then twice for an item, so only its result
    counts. `progress` is called in this process, with the number of items begun.
    If there are workers, this process calls `meanwhile` while they start on the items.
    """
    global _is_sharing
    results = {}
    shares = min(usable_cores(), len(items), size // SMALLEST_SHARE)
    if shares > 1 and hasattr(os, "fork") and not _is_sharing:
        _is_sharing = True
        try:
            results = _shared_out(function, items, shares, progress, meanwhile)
        finally:
            _is_sharing = False
    # What a worker failed to deliver is done here, so that its exception is raised here too.
    for at, item in enumerate(items):
        if at not in results:
            progress(len(results))
            results[at] = function(item)
    return [results[at] for at in range(len(items))]


def largest_first_map(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    sizes: Sequence[int],
    progress: Callable[[int], None] = lambda begun: None,
) -> list[_Result]:
    """`ordered_map` for a few long jobs. Each share ends with small ones, so the workers finish together."""
    by_size, cores = sorted(range(len(items)), key=sizes.__getitem__, reverse=True), usable_cores()
    dealt = [at for share in range(cores) for at in by_size[share::cores]]
    results = dict(
        zip(dealt, ordered_map(lambda at: function(items[at]), dealt, sum(sizes), progress), strict=True)
    )
    return [results[at] for at in range(len(items))]


def _shared_out(
    function: Callable[[_Item], _Result],
    items: Sequence[_Item],
    shares: int,
    progress: Callable[[int], None],
    meanwhile: Callable[[], object],
) -> dict[int, _Result]:
    import pickle
    import signal
    from mmap import mmap

    begun = mmap(-1, len(items))  # a flag for each item. It needs no lock: a race only repeats work

    def work(share: int) -> bytes:
        return pickle.dumps({at: function(items[at]) for at in _claims(begun, share, shares)})

    workers: list[_Worker] = []
    results = {}
    try:
        with suppress(OSError):  # out of processes or memory: those that started take over
            for share in range(1, shares):
                workers.append(_start(work, share))
        meanwhile()
        for at in _claims(begun, 0, shares):
            progress(begun[:].count(1))
            results[at] = function(items[at])
        for worker in workers:
            with suppress(EOFError, pickle.UnpicklingError):
                results |= pickle.load(worker.results)
    finally:
        for worker in workers:
            os.kill(worker.process, signal.SIGKILL)
            os.waitpid(worker.process, 0)
            worker.results.close()
    return results


def _claims(begun: "mmap", share: int, shares: int) -> Iterator[int]:
    count = len(begun)
    start, stop = count * share // shares, count * (share + 1) // shares
    for at in chain(range(start, stop), reversed(range(start)), reversed(range(stop, count))):
        if not begun[at]:
            begun[at] = 1
            yield at


def _start(work: Callable[[int], bytes], share: int) -> _Worker:
    reader, writer = os.pipe()
    with open(writer, "wb") as pipe:
        if process := os.fork():
            return _Worker(process, open(reader, "rb"))
        try:
            os.close(reader)
            pipe.write(work(share))
            pipe.flush()
        finally:
            os._exit(0)  # the rest of the stack, and the buffered output, are the parent's
