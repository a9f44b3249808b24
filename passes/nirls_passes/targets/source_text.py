"""Finds the NIR names that functions in C, C++ or Rust have a case for. Nothing is compiled or run.

It leans on Mesa's layout: a definition ends at the first closing brace with its own indentation.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

# A character literal is listed so that its quote or bracket opens nothing.
_COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')""", re.S)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*([a-z].*)", re.M)
_DEFINE = re.compile(r"define\s+(\w+)(?:\(([^)]*)\))?(.*)")
_WORD = re.compile(r"\w+")
_OPENING = re.compile(r"\s*\(")
_DEFINITION = re.compile(
    r"^(?P<indent> *)(?:pub(?:\(\w+\))? )?(?:fn|macro_rules!) (?P<rust>\w+)"
    r"|^(?:\w[^\n;(){}=]*?[ *&:])?(?P<c>\w+)[(\[][^;{]*\{",
    re.M,
)
_ASSERTION = re.compile(r"\bassert!?\([^;]*")  # what only an assertion calls emits nothing
# Cases that are there only to abort with a better message, and assertions that a name never comes.
_REFUSAL = re.compile(
    r'(?:case\s+\w+\s*:\s*)+(?:default\s*:\s*)?\{?\s*(?:(?i:unreachable)\s*\(|assert\s*\(\s*(?:!""|0|false))'
    r"|\bnir_\w+(?:\s*\|\s*\w+)*\s*=>\s*\{?\s*(?:panic|unreachable|unimplemented|todo)!"
    r"|\bassert!?\([\w.>-]+ != \w+\);"
)


class _Macro(NamedTuple):
    parameters: list[str] | None
    body: str


class Source:
    """The functions and tables of some files, with their macros expanded."""

    def __init__(self, texts: Iterable[str]) -> None:
        """Give headers first: a macro holds in the files after its own."""
        self._definitions: dict[str, str] = {}
        macros: dict[str, _Macro] = {}
        for text in texts:
            code = _preprocessed(without_comments(text), macros)
            for found in _DEFINITION.finditer(code):
                end = code.find(f"\n{found['indent'] or ''}}}", found.start())
                name, body = found["rust"] or found["c"], code[found.end() : end]
                self._definitions[name] = self._definitions.get(name, "") + "\n" + body

    def cases(self, patterns: Iterable[str], prefix: str) -> set[str]:
        """The names after `prefix` that the matching functions or their callees handle.

        Any mention counts, since a back end tests an opcode by `if` as well as by `case`. A callee's does
        not where one of the functions themselves aborts on that name.
        """
        roots = {name for each in patterns for name in self._definitions if fnmatchcase(name, each)}
        own, helpers = self._text_of(roots), self._text_of(self._reached_from(roots) - roots)
        # Types, tables and accessors share the prefixes: `nir_op_infos[`, `nir_intrinsic_base(`.
        names = re.compile(rf"\b{prefix}(?!(?:instr|info|op)\b)(\w+)\b(?![(\[])").findall
        refused = set(names(" ".join(_REFUSAL.findall(own))))
        return set(names(_REFUSAL.sub("", own))) | set(names(_REFUSAL.sub("", helpers))) - refused

    def _text_of(self, names: Iterable[str]) -> str:
        return "\n".join(self._definitions[name] for name in names)

    def _reached_from(self, roots: set[str]) -> set[str]:
        reached, fresh = set(roots), roots
        while fresh:
            used = _WORD.findall(_ASSERTION.sub("", self._text_of(fresh)))
            fresh = (self._definitions.keys() & used) - reached
            reached |= fresh
        return reached


def without_comments(text: str) -> str:
    """Literals are emptied too."""
    return _COMMENT_OR_LITERAL.sub(lambda found: '""' if found[1] else " ", text.replace("\\\n", " "))


def _preprocessed(code: str, macros: dict[str, _Macro]) -> str:
    """Both sides of an `#if` stay, so a case counts if any build has it."""
    first, *rest = _DIRECTIVE.split(code)
    pieces = [_expanded(first, macros)]
    for directive, piece in zip(rest[::2], rest[1::2], strict=True):
        if defined := _DEFINE.match(directive):
            name, parameters, body = defined.groups()
            macros[name] = _Macro(None if parameters is None else _WORD.findall(parameters), body)
        pieces.append(_expanded(piece, macros))
    return "".join(pieces)


def _expanded(code: str, macros: Mapping[str, _Macro]) -> str:
    pieces: list[str] = []
    done = 0
    for word in _WORD.finditer(code):
        if word.start() < done or not (macro := macros.get(word[0])):
            continue
        body, end = macro.body, word.end()
        if macro.parameters is not None:
            if not (opening := _OPENING.match(code, end)):
                continue
            stops = list(_argument_ends(code, opening.end()))
            starts = [opening.end(), *(stop + 1 for stop in stops)]
            arguments = [code[start:stop].strip() for start, stop in zip(starts, stops, strict=False)]
            body, end = _substituted(macro.body, macro.parameters, arguments), starts[-1]
        others = {name: each for name, each in macros.items() if name != word[0]}
        pieces += code[done : word.start()], _expanded(body, others)
        done = end
    return "".join(pieces) + code[done:]


def _argument_ends(code: str, start: int) -> Iterator[int]:
    depth = 0
    for at in range(start, len(code)):
        if depth == 0 and code[at] in ",)":
            yield at
        depth += (code[at] == "(") - (code[at] == ")")
        if depth < 0:
            return


def _substituted(body: str, parameters: list[str], arguments: list[str]) -> str:
    values = dict(zip(parameters, arguments, strict=False))
    values["__VA_ARGS__"] = ", ".join(arguments[len(parameters) :])
    return re.sub(r"\s*##\s*", "", _WORD.sub(lambda word: values.get(word[0], word[0]), body))
