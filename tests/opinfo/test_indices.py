import pytest

from nirls_ir.opinfo.indices import C_TYPES, IoSemantics, XfbOutput, decode_index
from nirls_ir.opinfo.lookup import for_dialect
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.opinfo.table import RELEASES, shipped
from nirls_ir.syntax.lines import read_line


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("base", ["-4"], -4),
        ("range", ["-1", "4294967295"], 0xFFFFFFFF),
        ("write_mask", ["3", "xy", "ab", "xy *3*"], 3),
        ("image_array", ["true", "1"], True),
        ("src_type", ["float32", "160"], AluType("float", 32)),
        ("src_type", ["invalid"], "invalid"),
        ("access", ["none", "0", ""], frozenset()),
        ("access", ["volatile|readonly", "20"], frozenset({"volatile", "readonly"})),
        ("memory_semantics", ["ACQ|REL"], frozenset({"ACQ", "REL"})),
        ("image_dim", ["2D"], "2D"),
        ("brand_new", ["7"], 7),
        ("align_mul", ["4k"], "4k"),
        ("io_xfb", ["components=1..2 buffer=3 offset=8"], (XfbOutput(range(1, 3), 3, 8),)),
        (
            "io_semantics",
            ["location=32 slots=2 mediump gs_streams(x=0 y=1 z=0 w=0) no_validate"],
            IoSemantics("32", 2, frozenset({"mediump", "no_validate"}), (0, 1, 0, 0)),
        ),
    ],
)
def test_every_spelling_gives_one_value(name, spellings, value):
    assert [decode_index(name, each) for each in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("intrinsic store_output (ssa_1, ssa_0) (2, 15, 1)", {"base": 2, "write_mask": 15, "component": 1}),
        ("32 %1 = @ddx (%0) (exact, preserve:sz,nan)", {"fp_math_ctrl": {"exact", "sz", "nan"}}),
        ("32 %1 = @ddx (%0) (fp-fast-math)", {"fp_math_ctrl": set()}),
    ],
)
def test_the_signature_names_what_is_printed_bare(line, expected):
    node = read_line(line).node
    assert node.decoded(node.signature(for_dialect("ssa_" in line))) == expected


def test_every_index_of_a_shipped_table_has_a_c_type():
    tables = list(map(shipped, RELEASES))
    indices = {
        index for each in tables for name in each.intrinsic_names for index in each.intrinsic(name).indices
    }
    assert indices <= C_TYPES.keys()
