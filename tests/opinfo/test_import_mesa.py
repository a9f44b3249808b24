import pytest

from nirls_ir.opinfo.table import Table

OPCODES = """
from types import SimpleNamespace
print("chatter that is no part of the table")
opcodes = {"ftwice": SimpleNamespace(
    output_size=0, output_type="float", input_sizes=[0], input_types=["float"], is_conversion=False,
    algebraic_properties="", valid_fp_math_ctrl="preserve_nan exact ")}
"""
INTRINSICS = """
from types import SimpleNamespace
INTR_OPCODES = {"load_luck": SimpleNamespace(
    src_components=[1], has_dest=True, dest_components=2, indices=[SimpleNamespace(name="base")],
    flags=["NIR_INTRINSIC_QUADGROUP | NIR_INTRINSIC_SUBGROUP"], bit_sizes=[32], bit_size_src=-1)}
"""


@pytest.fixture
def checkout(write, tmp_path):
    write("mesa/src/compiler/nir/nir_opcodes.py", OPCODES)
    write("mesa/src/compiler/nir/nir_intrinsics.py", INTRINSICS)
    return tmp_path / "mesa"


def test_a_checkout_becomes_a_table(nirls, checkout, tmp_path):
    assert nirls("import-mesa", checkout, "-o", "mine.json").returncode == 0
    table = Table.from_json("mine", (tmp_path / "mine.json").read_text())
    assert table.opcode("ftwice").float_controls == {"nan", "exact"}
    assert table.intrinsic("load_luck")[1:] == ((1,), 2, ("base",), ("quadgroup", "subgroup"), (32,), None)
    assert not list(checkout.rglob("__pycache__"))


def test_a_folder_that_is_no_checkout_is_refused(nirls, tmp_path):
    result = nirls("import-mesa", tmp_path)
    assert (result.returncode, "is not a Mesa checkout" in result.stderr) == (2, True)


def test_definitions_that_fail_are_reported_in_one_line(nirls, checkout, write):
    write("mesa/src/compiler/nir/nir_opcodes.py", "raise KeyError('tfloat')")
    result = nirls("import-mesa", checkout)
    assert (result.returncode, result.stderr.endswith("KeyError: 'tfloat'\n")) == (2, True)


def test_an_output_that_cannot_be_written_is_reported(nirls, checkout):
    result = nirls("import-mesa", checkout, "-o", "no/such/folder.json")
    assert (result.returncode, "no/such/folder.json" in result.stderr) == (2, True)


def test_a_write_that_fails_keeps_the_old_table(nirls, checkout, write):
    resource = pytest.importorskip("resource")
    path = write("mine.json", "the old table")
    result = nirls(
        "import-mesa",
        checkout,
        "-o",
        path,
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert (result.returncode, path.read_text()) == (2, "the old table")


def test_the_table_stores_the_checkouts_version(nirls, checkout, write):
    write("mesa/VERSION", "26.3.0-devel\n")
    assert Table.from_json("mine", nirls("import-mesa", checkout).stdout).version == (26, 3)
