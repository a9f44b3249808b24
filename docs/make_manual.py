"""Prints docs/manual.md from the tables that `nirls explain` reads. A test fails when the page is stale."""

from collections.abc import Iterator

from nirls.config import Config
from nirls.topics import Topic, catalogue

_OPENING = """\
# Rules, passes and targets

Generated from the code by `python docs/make_manual.py > docs/manual.md`. `nirls explain NAME` shows
the same in a terminal."""


def paragraphs() -> Iterator[str]:
    yield _OPENING
    for title, topics in catalogue(Config()).items():
        yield f"## {title.capitalize()}"
        rows = (f"| [`{topic.name}`](#{topic.name}) | {topic.summary} |" for topic in topics)
        yield "\n".join([f"| {topics[0].kind} | |", "| --- | --- |", *rows])
        for topic in topics:
            yield from _entry(topic)


def _entry(topic: Topic) -> Iterator[str]:
    yield f"### {topic.name}"
    yield topic.summary
    for part in topic.parts:
        yield f"```\n{part.code}\n```" if part.code else f"**{part.title}:** {part.text}"


if __name__ == "__main__":
    print("\n\n".join(paragraphs()))
