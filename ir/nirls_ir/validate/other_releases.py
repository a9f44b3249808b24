"""What no op-info table allows, but a release without a table may print."""

from collections.abc import Collection, Iterator
from string import ascii_lowercase

from nirls_ir.diagnostics import Diagnostic, error, line_fix
from nirls_ir.opinfo.traits import is_common
from nirls_ir.validate.context import CheckContext, nearest

OTHER_RELEASE = "other-release"
ADVICE = "The dump may be from another release of Mesa; `nirls import-mesa` makes a table for it"


def from_other_release(mismatch: Diagnostic) -> Diagnostic:
    message = f"in the releases that nirls knows, {mismatch.message.partition(';')[0]}"
    return error(OTHER_RELEASE, message, mismatch.place.role, mismatch.place.nth, severity="info")


def unknown_name(role: str, name: str, known: Collection[str], context: CheckContext) -> Diagnostic:
    """`role` is `opcode` or `intrinsic`."""
    if context.opinfo.pinned:
        message, guess = (
            f"Mesa {context.opinfo.tables[0].version} has no {role} `{name}`",
            nearest(name, known),
        )
    else:
        message = f"no release that nirls knows has the {role} `{name}`"
        guess = next((each for each in _likely_meant(role, name[:100]) if each in known), None)
    if guess:
        fix = line_fix(f"Change to `{guess}`", context.line.replaced(context.line.span(role), guess), False)
        return error(
            "unknown-opcode", f"{message}; did you mean `{guess}`?", role, severity="warning", fix=fix
        )
    if context.opinfo.pinned:
        return error("unknown-opcode", f"{message}, so it is not checked", role, severity="warning")
    return error(OTHER_RELEASE, f"{message}, so it is not checked", role, severity="info")


def _likely_meant(role: str, name: str) -> Iterator[str]:
    """The names that one slip turns into this one, but for slips that also part real names."""
    yield name.lower()
    for at in range(len(name) - 1):  # two letters exchanged, or one doubled
        first, second = name[at], name[at + 1]
        yield name[:at] + (second + first if first != second else first) + name[at + 2 :]
    # New opcodes add or change a letter, as in `fmulz` and `fmad`. So do rare intrinsics, and `vote_feq`.
    for at in range(len(name) + 1):
        start, rest = name[:at], name[at:]
        lost = [start + letter + rest for letter in f"{ascii_lowercase}_"]
        if role == "opcode":
            yield from lost
        elif not is_common(name):
            changed = [start + letter + rest[1:] for letter in ascii_lowercase]
            yield from filter(is_common, lost + changed)
