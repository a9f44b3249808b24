"""`nirls explain`: lays out a topic for a terminal."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from nirls.cli import options
from nirls.cli.output import inert, write_json
from nirls.errors import UserError
from nirls.files import STANDARD_INPUT
from nirls.settings import config_for
from nirls.spelling import no_such
from nirls.topics import Part, Topic, catalogue, topic_names, topics_named
from nirls_ir.semantics.explain import Item

_WIDTH = 100


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="or `rules`, `passes` or `targets`, for a list")
    options.add_mesa(parser)
    options.add_format(parser)


def run(arguments: Namespace) -> int:
    config = config_for(STANDARD_INPUT, mesa=arguments.mesa)
    name = re.sub("^(@|nir_(op|intrinsic|texop|tex_src)_)", "", arguments.name)  # as a dump or C has it
    listed = catalogue(config).get(name)
    topics = listed or topics_named(name, config)
    if not topics:
        raise UserError(no_such("opcode, intrinsic, rule, pass or target", name, topic_names(config)))
    if arguments.format == "json":
        write_json([_as_json(topic) for topic in topics])
    elif listed:
        print(inert("\n".join(_table([Item(topic.name, topic.summary) for topic in topics], ""))))
    else:
        print(inert("\n\n".join("\n".join(_lines(topic)) for topic in topics)))
    return 0


def _lines(topic: Topic) -> Iterator[str]:
    yield f"{topic.name} ({topic.kind})"
    if topic.summary:
        yield _wrapped(topic.summary, "  ", "  ")
    yield ""
    for part in topic.parts:
        if part.text:
            yield _wrapped(part.text, f"  {part.title}: ", "    ")
        else:
            yield f"  {part.title}:"
            yield from [indent(part.code, "    ")] if part.code else _table(part.items, "    ")


def _table(items: Sequence[Item], indent: str) -> Iterator[str]:
    width = len(indent) + max(len(item.name) for item in items) + 2
    for name, text in items:
        yield _wrapped(text, f"{indent}{name}".ljust(width), " " * width) or f"{indent}{name}"


def _wrapped(text: str, first: str, others: str) -> str:
    return fill(text, _WIDTH, initial_indent=first, subsequent_indent=others, break_on_hyphens=False)


def _as_json(topic: Topic) -> dict[str, object]:
    def value(part: Part) -> object:
        return part.text or part.code or [item._asdict() for item in part.items]

    details = {part.title: value(part) for part in topic.parts}
    return {"name": topic.name, "kind": topic.kind, "summary": topic.summary, "details": details}
