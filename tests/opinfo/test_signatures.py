import json
import pickle
from importlib.resources import files

import pytest

from nirls_ir.opinfo.lookup import for_dialect, pinned
from nirls_ir.opinfo.signatures import AluType
from nirls_ir.opinfo.table import RELEASES, Table, shipped
from nirls_ir.opinfo.versions import Version


def test_a_signature_has_sizes_and_types():
    dot = shipped("26.1").opcode("fdot3")
    assert (dot.output_size, dot.input_sizes) == (1, (3, 3))
    assert shipped("26.1").opcode("ishl").input_types == (AluType("int", 0), AluType("uint", 32))


def test_only_a_release_that_lists_float_controls_has_them():
    assert shipped("26.1").opcode("flt").float_controls == {"inf", "nan"}
    assert shipped("26.1").opcode("iadd").float_controls == frozenset()
    assert shipped("25.0").opcode("flt").float_controls is None


def test_a_dialect_lists_each_distinct_signature_newest_first():
    newest, *older = for_dialect(False).intrinsics("load_ssbo")
    assert newest == for_dialect(False).intrinsic("load_ssbo") == shipped("26.1").intrinsic("load_ssbo")
    assert older == [shipped("25.0").intrinsic("load_ssbo")]


def test_a_dialect_falls_back_to_other_releases_but_a_pinned_table_does_not():
    assert for_dialect(False).opcodes("fmov") == (shipped("19.1").opcode("fmov"),)
    assert for_dialect(True).intrinsic("decl_reg")
    assert pinned(shipped("26.1")).opcodes("fmov") == ()
    assert for_dialect(True).opcode("fnope") is None


def test_op_info_keeps_its_identity_in_a_worker():
    assert pickle.loads(pickle.dumps(for_dialect(True))) is for_dialect(True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[]", "no `alu` object"),
        ('{"alu": {}}', "no `intrinsics` object"),
        ('{"alu": {"f": {}}, "intrinsics": {}}', "`f` lacks the field 'output_size'"),
        ('{"alu": {"f": 3}, "intrinsics": {}}', "`f` is malformed"),
        (
            '{"alu": {"f": {"output_size": 0, "output_type": "real"}}, "intrinsics": {}}',
            "unknown type 'real'",
        ),
    ],
)
def test_a_malformed_table_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        Table.from_json("mine.json", text)


@pytest.mark.parametrize("release", RELEASES)
def test_shipped_tables_agree_with_mesas(shared, release):
    theirs = json.loads((shared / "mesa/tables" / f"{release}.json").read_text())
    table = shipped(release)
    assert set(table.intrinsic_names) == set(theirs["intrinsics"])
    ours = {name: list(map(str, table.opcode(name).input_types)) for name in table.opcode_names}
    assert ours == {name: row["input_types"] for name, row in theirs["alu"].items()}


def test_versions_are_ordered_by_number():
    assert Version.parse("9.2") < Version.parse("26.2.0-devel\n") < Version.parse("26.10")


@pytest.mark.parametrize("release", RELEASES)
def test_a_table_that_stores_no_version_is_dated_by_its_names(release):
    rows = json.loads(files("nirls_ir.opinfo").joinpath(f"tables/{release}.json").read_text())
    assert rows.pop("version") == release
    assert Table.from_json("mine.json", json.dumps(rows)).version == shipped(release).version


def test_traits():
    opinfo = for_dialect(False)

    def having(trait, look_up, names):
        return [name for name in names.split() if getattr(look_up(name), trait)]

    opcodes = "flt ball_iequal2 i2b1 fadd fsub fdot3"
    assert having("is_comparison", opinfo.opcode, opcodes) == ["flt", "ball_iequal2"]
    assert having("is_conversion", opinfo.opcode, opcodes) == ["i2b1"]
    assert having("is_commutative", opinfo.opcode, opcodes) == ["ball_iequal2", "fadd", "fdot3"]
    intrinsics = "load_ubo load_ssbo store_ssbo image_atomic barrier load_global_amd"
    assert having("can_reorder", opinfo.intrinsic, intrinsics) == ["load_ubo"]
    assert having("writes_memory", opinfo.intrinsic, intrinsics) == ["store_ssbo", "image_atomic"]
    assert having("vendor", opinfo.intrinsic, intrinsics) == ["load_global_amd"]


def test_the_number_of_sources_picks_the_signature():
    picked = [for_dialect(False).intrinsic_for("load_shared_nv", count) for count in (1, 2, 3)]
    assert picked == [
        shipped("26.1").intrinsic("load_shared_nv"),
        shipped("26.2").intrinsic("load_shared_nv"),
        None,
    ]


@pytest.mark.parametrize("release", RELEASES)
def test_a_shipped_table_read_line_by_line_is_what_its_json_says(release):
    text = files("nirls_ir.opinfo").joinpath("tables", f"{release}.json").read_text()
    ours, whole = shipped(release), Table.from_json(release, text)
    assert list(map(ours.opcode, ours.opcode_names)) == list(map(whole.opcode, whole.opcode_names))
    assert list(map(ours.intrinsic, ours.intrinsic_names)) == list(
        map(whole.intrinsic, whole.intrinsic_names)
    )
