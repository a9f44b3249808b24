import os

import pytest

from nirls import parallel

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture
def ordered_map(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 4)
    return lambda function, items: parallel.ordered_map(function, items, size=10**9)


def test_results_keep_their_order(ordered_map):
    assert ordered_map(lambda item: item * 2, range(5000)) == list(range(0, 10000, 2))


def test_the_work_of_a_dead_worker_is_not_lost(ordered_map):
    parent = os.getpid()
    assert ordered_map(lambda item: item if os.getpid() == parent else os._exit(1), range(5000)) == [
        *range(5000)
    ]


def test_an_exception_reaches_the_caller(ordered_map):
    with pytest.raises(ZeroDivisionError):
        ordered_map(lambda item: 1 / (item - 4000), range(5000))


def test_little_work_starts_no_process():
    assert set(parallel.ordered_map(lambda item: os.getpid(), range(5000), size=1000)) == {os.getpid()}


def test_long_jobs_keep_their_order_whatever_their_sizes(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 3)
    sizes = [size * 10**6 for size in (2, 9, 1, 7, 7, 3, 8)]
    assert parallel.largest_first_map(str.upper, "abcdefg", sizes) == list("ABCDEFG")
