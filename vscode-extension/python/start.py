"""Runs the nirls that lies beside this file, with the NumPy that suits this Python."""

import site
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

if __name__ == "__main__":
    here = Path(__file__).parent
    compiled = next(here.glob(f"numpy-*/numpy/_core/_multiarray_umath{EXTENSION_SUFFIXES[0]}"), None)
    if compiled:
        sys.path.append(str(compiled.parents[2]))
    else:  # a Python that is newer than the extension may have its own
        sys.path += [*site.getsitepackages(), site.getusersitepackages(), str(here / "no-numpy")]

    from nirls.cli.main import main

    sys.exit(main())
