"""Prints the definitions in a Mesa checkout as JSON. `extract` runs this file in a process of its own.

It imports the checkout's Python and nothing of nirls. The argument is the checkout's NIR folder.
"""

import contextlib
import importlib
import json
import sys
from typing import Any

_FLOAT_CONTROLS = {
    "exact": "exact",
    "preserve_signed_zero": "sz",
    "preserve_inf": "inf",
    "preserve_nan": "nan",
}


def _opcode_row(opcode: Any) -> dict[str, Any]:
    row = {
        "output_size": opcode.output_size,
        "output_type": opcode.output_type,
        "input_sizes": opcode.input_sizes,
        "input_types": opcode.input_types,
        "properties": sorted(opcode.algebraic_properties.split()),
        "conversion": getattr(opcode, "is_conversion", False),
    }
    if hasattr(opcode, "valid_fp_math_ctrl"):
        controls = opcode.valid_fp_math_ctrl.split()
        row["float_controls"] = sorted(_FLOAT_CONTROLS.get(control, control) for control in controls)
    return row


def _intrinsic_row(intrinsic: Any) -> dict[str, Any]:
    size_source = getattr(intrinsic, "bit_size_src", -1)
    flags = [flag for group in intrinsic.flags for flag in group.split("|")]
    return {
        "src_components": intrinsic.src_components,
        "dest_components": intrinsic.dest_components if intrinsic.has_dest else None,
        # Before 21.0 an index is the name of its C constant.
        "indices": [_bare(getattr(index, "name", index)) for index in intrinsic.indices],
        "flags": [_bare(flag) for flag in flags],
        "bit_sizes": getattr(intrinsic, "bit_sizes", []),
        "bit_size_src": size_source if size_source >= 0 else None,
    }


def _bare(constant: str) -> str:
    return constant.strip().removeprefix("NIR_INTRINSIC_").lower()


def _main(folder: str) -> None:
    sys.path.insert(0, folder)
    with contextlib.redirect_stdout(sys.stderr):
        opcodes = importlib.import_module("nir_opcodes").opcodes
        intrinsics = importlib.import_module("nir_intrinsics").INTR_OPCODES
    rows = {
        "alu": {name: _opcode_row(opcode) for name, opcode in opcodes.items()},
        "intrinsics": {name: _intrinsic_row(intrinsic) for name, intrinsic in intrinsics.items()},
    }
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    sys.dont_write_bytecode = True  # leave no __pycache__ in the checkout
    _main(sys.argv[1])
