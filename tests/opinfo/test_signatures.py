import json
import pickle

import pytest

from nirls_ir.opinfo.signatures import RELEASES, AluType, Table, for_dialect, pinned, shipped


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
