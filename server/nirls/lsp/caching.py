"""Remembers an answer for as long as the shader or function that it is about stays parsed."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

Subject = TypeVar("Subject")
Rest = TypeVarTuple("Rest")
Answer = TypeVar("Answer")


def while_parsed(compute: Callable[[Subject, *Rest], Answer]) -> Callable[[Subject, *Rest], Answer]:
    """An editor asks the same at each move of the cursor. The answer must not refer to its subject."""
    known: WeakKeyDictionary[Subject, dict[Hashable, Answer]] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(subject: Subject, /, *rest: *Rest) -> Answer:
        answers = known.setdefault(subject, {})
        if rest not in answers:
            answers[rest] = compute(subject, *rest)
        return answers[rest]

    return remembered
