"""What a dump betrays about its release, for the checks that not every release makes.

Each of these reads the whole dump, so ask only once a line looks wrong.
"""

from nirls_ir.model.age import Age
from nirls_ir.validate.site import Site


def is_mesa_26(site: Site) -> bool:
    """Pinned to it, or with float controls in a comment, as no earlier release prints them."""
    if site.opinfo.pinned:
        return site.opinfo.tables[0].release == "26.1"
    return site.shader.prints_float_controls


def age(site: Site) -> Age:
    """A pinned table is taken at its word."""
    return site.shader.age if site.shader.is_old_dialect and not site.opinfo.pinned else "since 2019"
