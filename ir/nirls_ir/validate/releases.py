"""What a dump betrays about its release, for the checks that not every release makes.

Each of these reads the whole dump, so ask only once a line looks wrong.
"""

from nirls_ir.text.version_detection import Age
from nirls_ir.validate.context import CheckContext


def is_mesa_26(context: CheckContext) -> bool:
    """Pinned to it, or with float controls in a comment, as no earlier release prints them."""
    if context.opinfo.pinned:
        return context.opinfo.tables[0].version >= (26, 0)
    return context.shader.prints_float_controls


def age(context: CheckContext) -> Age:
    """A pinned table is taken at its word."""
    return context.shader.age if context.shader.is_old_dialect and not context.opinfo.pinned else "since 2019"
