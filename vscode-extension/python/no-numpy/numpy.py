"""Found only when no real NumPy is."""

import sys

from nirls.errors import UserError

raise UserError(
    f"Running shaders needs NumPy, and the extension has none for Python {sys.version.split()[0]}. "
    f"Install it for {sys.base_prefix}, or name another Python in the setting nirls.server.python."
)
