import pytest

from nirls_ir.analysis.type_inference import infer_type
from nirls_ir.model.reader import read_shader
from nirls_ir.text.document import Document

TEXT = """\
32 %0 = load_const (0x00000000)
32 %1 = fsqrt %20
32 %2 = ishr %21, %21
32x3 %3 = vec3 %1, %2, %0
32x2 %4 = mov %3.yx
32x2 %5 = @load_ubo (%22, %22)
32 %6 = mov %5.y
32 %7 = fabs %6
1 %8 = ieq %21, %21
32 %9 = bcsel %8, %1, %23
"""


@pytest.mark.parametrize(
    ("name", "types"),
    [
        ("%3", ["float", "int", None]),
        ("%4", ["int", "float"]),
        ("%5", [None, "float"]),
        ("%8", ["bool"]),
        ("%9", ["float"]),
    ],
)
def test_a_type_is_followed_through_copies_in_both_directions(name, types):
    ssa = read_shader(Document(TEXT).dumps[0].shader).entrypoint.defs[name]
    assert [infer_type(ssa, channel) for channel in range(ssa.num_components)] == types
