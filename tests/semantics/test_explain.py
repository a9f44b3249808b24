import re
from collections import Counter

import pytest

from nirls_ir.opinfo.lookup import for_dialect, pinned
from nirls_ir.opinfo.table import shipped
from nirls_ir.semantics.explain import explain, explainable_names

ALL = for_dialect(False)


def test_every_opcode_has_a_description_and_a_formula():
    assert [name for name in ALL.opcode_names if not explain(name).description] == []
    derivatives = {name for name in ALL.opcode_names if name.startswith("fdd")}
    assert {name for name in ALL.opcode_names if not explain(name).formula} == derivatives


def test_every_index_of_a_described_intrinsic_is_described():
    described = [
        each for name in ALL.intrinsic_names if (each := explain(name, kind="intrinsic")).description
    ]
    assert {index.name for each in described for index in each.indices if not index.text} == set()


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("flt16", "a < b"),
        ("fneu", "a != b"),
        ("fneo", "a < b || a > b"),
        ("ishr", "a >> (b & (N - 1))"),
        ("flrp", "a * (1.0 - c) + b * c"),
        ("f2f32", "float32(a)"),
        ("extract_u8", "b >= N / 8 ? undefined : uint8(a >> (8 * b))"),
        ("sdot_4x8_iadd", "sum(a.int8[i] * b.int8[i]) + c"),
        ("unpack_64_2x32", "(uint32(a), uint32(a >> 32))"),
        ("ball_iequal8", "a.a == b.a && a.b == b.b && ... && a.h == b.h"),
        ("fgeu", "a >= b || isnan(a) || isnan(b)"),
        ("b32any_inequal2", "a.x != b.x || a.y != b.y"),
        ("fdot_replicated2", "a.y * b.y + a.x * b.x"),
        ("pack_snorm_2x16", "concat(to_snorm16(a.y), to_snorm16(a.x))"),
        ("ssbo_atomic_add", "old = memory; memory = add(old, value)"),
    ],
)
def test_formulas(name, formula):
    assert explain(name).formula == formula


def test_signatures_follow_the_table():
    assert explain("fdph").signature == "fdph(a: float[3], b: float[4]) -> float[1]"
    assert explain("load_ubo").signature == "load_ubo(buffer, offset[1]) -> result[n]"
    assert explain("fmov", pinned(shipped("26.1"))) is None


def test_a_name_of_several_kinds_can_be_asked_for_by_kind():
    assert explain("ddx").kind == "intrinsic"
    assert explain("ddx", kind="texture source").kind == "texture source"
    assert explain("wrmask").description == explain("write_mask").description


def test_every_suggested_name_can_be_explained():
    assert all(map(explain, explainable_names()))


def test_the_intrinsics_of_real_dumps_have_a_description_and_a_formula(shared):
    uses = Counter()
    for pattern in ("shaders/*/*", "drivers/*", "final/*/*", "bifrost/*.nir"):
        for path in (shared / "mesa").glob(pattern):
            uses.update(re.findall(r"(?: @|intrinsic )([a-z]\w+)", path.read_text(errors="replace")))
    known = {name: count for name, count in uses.items() if name in ALL.intrinsic_names}
    described = sum(count for name, count in known.items() if explain(name, kind="intrinsic").formula)
    assert described >= 0.99 * sum(known.values())
