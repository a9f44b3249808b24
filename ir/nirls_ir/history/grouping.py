"""Tells which dumps of a log are the same shader.

A header alone does not. Mesa learns a shader's hash and name as it goes, applications use a name
again, and one source may be compiled for several programs, each time with a history of its own.
The kernels of one OpenCL program share a header.
A driver's variants of a shader carry its header, so they count as its later dumps.
"""

from collections.abc import Sequence
from typing import NamedTuple

from nirls_ir.history.pass_names import Caption, caption
from nirls_ir.text.document import Dump, Identity
from nirls_ir.text.skimming import kernel_name

_FRONT_ENDS = frozenset({"glsl_to_nir", "spirv_to_nir", "tgsi_to_nir", "prog_to_nir"})
# Until it is linked, a GLSL shader has a function whose name is this and a hash of its source.
_WRAPPER = "decl_function gl_mesa_tmp_"
# Releases that name a shader from the start show in this way that no driver has seen it yet.
_NO_LOCATIONS = "inputs: 0\noutputs: 0\nuniforms: 0\n"


class Fingerprint(NamedTuple):
    identity: Identity
    caption: Caption
    wrapper: str | None
    has_no_locations: bool

    @property
    def pass_name(self) -> str | None:
        return self.caption.pass_name


def fingerprint(dump: Dump) -> Fingerprint | None:
    """All that grouping looks at. It takes no parsing, and an edit that keeps it keeps the groups."""
    if not dump.is_headed:
        return None
    identity, text = dump.identity, dump.section.text
    at = -1 if identity.name else text.find(_WRAPPER)
    wrapper = text[at + len(_WRAPPER) : at + len(_WRAPPER) + 32] if at >= 0 else None
    if kernel := kernel_name(dump, identity.stage):
        identity = identity._replace(name=kernel)
    return Fingerprint(identity, caption(dump), wrapper, _NO_LOCATIONS in dump.opening)


def number_shaders(fingerprints: Sequence[Fingerprint | None]) -> list[int]:
    """For each dump, the number of its shader, from 1 in order of first appearance."""
    roll = _Roll()
    return [roll.number(each, at) for at, each in enumerate(fingerprints)]


class _Seen(NamedTuple):
    """A shader as its latest dump left it."""

    at: int
    number: int
    latest: Fingerprint
    first_pass: str | None


class _Roll:
    """The shaders that may go on, each under the identity that it last had."""

    def __init__(self) -> None:
        self._count = 0
        self._by_identity: dict[Identity, _Seen] = {}
        # Compiled and not yet linked. They have no identity, and any number of them may wait.
        self._by_wrapper: dict[tuple[str | None, str | None], _Seen] = {}
        self._by_mda_object: dict[str, int] = {}

    def number(self, dump: Fingerprint | None, at: int) -> int:
        if dump and (name := dump.caption.mda_object):
            if name not in self._by_mda_object or dump.caption.text == "first":
                self._by_mda_object[name] = self._count = self._count + 1
            return self._by_mda_object[name]
        earlier = dump and self._predecessor(dump)
        if earlier is None:
            self._count += 1
        else:
            self._remove(earlier)
        number = earlier.number if earlier else self._count
        if dump:
            seen = _Seen(at, number, dump, earlier.first_pass if earlier else dump.pass_name)
            self._by_identity[dump.identity] = seen
            if dump.wrapper and not dump.identity.source_hash:
                self._by_wrapper[dump.identity.stage, dump.wrapper] = seen
        return number

    def _remove(self, seen: _Seen) -> None:
        identity = seen.latest.identity
        if self._by_identity.get(identity) is seen:
            del self._by_identity[identity]
        if not identity.source_hash:
            self._by_wrapper.pop((identity.stage, seen.latest.wrapper), None)

    def _predecessor(self, dump: Fingerprint) -> _Seen | None:
        if dump.pass_name in _FRONT_ENDS:
            return None
        stage, source_hash, name, debug_label = dump.identity
        if dump.wrapper and (compiled := self._by_wrapper.get((stage, dump.wrapper))):
            return compiled
        same = self._by_identity.get(dump.identity)
        unnamed = self._by_identity.get(Identity(stage, source_hash)) if source_hash else None
        known = unnamed if unnamed and (same is None or unnamed.at > same.at) else same
        if known:
            return None if _starts_again(known, dump) else known
        # A header may have learnt something, but only a pass log gives reason to think so.
        for vaguer in (
            Identity(stage, source_hash, name),
            Identity(stage, None, name, debug_label),
            Identity(stage),
        ):
            seen = self._by_identity.get(vaguer)
            if seen and dump.pass_name and seen.latest.pass_name and not _starts_again(seen, dump):
                return seen
        return None


def _starts_again(seen: _Seen, dump: Fingerprint) -> bool:
    """Whether the dump is of an earlier time in a shader's life than the one before it."""
    latest = seen.latest
    if dump.wrapper and dump.wrapper != latest.wrapper:
        return True
    if dump.has_no_locations and not latest.has_no_locations:
        return dump.pass_name is not None and dump.pass_name == seen.first_pass
    # With no name, hash or pass, nothing says that two dumps belong together.
    return not (any(dump.identity[1:]) or dump.pass_name or seen.first_pass)
