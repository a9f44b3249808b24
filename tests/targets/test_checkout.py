"""`import-mesa` reads a back end's cases from its source."""

import json

import pytest

from nirls_passes.targets.source_text import Source

C = r"""
#define OP(name, code) case nir_op_##name: return emit(code, "a comma, and a (");
#define FLOAT_OP(name) \
   OP(f##name, 0)
static void helper(nir_alu_instr *alu);

static const int codes[] = {
   [nir_op_iadd] = 1,
};

static bool
helper(nir_alu_instr *alu)
{
   return alu->op == nir_op_umin || alu->op == nir_op_fsign;
}

static void
unrelated(nir_alu_instr *alu)
{
   if (alu->op == nir_op_fpow) lower(alu);
}

void visitor::emit_alu(nir_alu_instr *alu)
{
   assert(alu->op != nir_op_frem);
   assert(!unrelated(alu));
   if (helper(alu) || codes[alu->op] || nir_op_infos[alu->op].name[0] == '"')
      return;
   switch (alu->op) {
   FLOAT_OP(mul)
   /* case nir_op_fmod: */
#if FAST
   case nir_op_fadd: // nir_op_fdiv
#endif
      assert(!alu->exact);
      break;
   case nir_op_fsign:
   case nir_op_ldexp:
      UNREACHABLE("nir_op_fsat is lowered");
   }
}
"""
RUST = """
impl<'a> Translator<'a> {
    fn parse_alu(&mut self, alu: &'a nir_alu_instr, bytes: [u8; 4]) {
        match alu.op {
            nir_op_fadd
            | nir_op_fmul => self.emit(),
            nir_op_fmod | nir_op_frem => panic!("lowered"),
            _ => self.more(alu),
        }
    }

    fn more(&self, alu: &nir_alu_instr) {
        assert!(alu.op == nir_op_iadd);
    }

    fn unrelated(&self) -> nir_op {
        nir_op_fpow
    }
}
"""


def test_c():
    assert Source([C]).cases(["*emit_alu"], "nir_op_") == {"fadd", "fmul", "iadd", "umin"}
    assert Source([C]).cases(["gone"], "nir_op_") == set()


def test_rust():
    assert Source([RUST]).cases(["parse_alu"], "nir_op_") == {"fadd", "fmul", "iadd"}


OPCODES = """
from types import SimpleNamespace
opcodes = {name: SimpleNamespace(output_size=0, output_type="float", input_sizes=[0], input_types=["float"],
    algebraic_properties="") for name in ("fabs", "fneg", "fsat", "ftwice")}
"""
VC4 = """
static void
ntq_emit_alu(nir_alu_instr *instr)
{
        switch (instr->op) {
        case nir_op_fneg:
        case nir_op_fsat:
                break;
        }
}

static void
ntq_emit_intrinsic(nir_intrinsic_instr *instr)
{
        if (instr->intrinsic == nir_intrinsic_load_input)
                load(nir_intrinsic_base(instr));
}

static void
ntq_emit_tex(nir_tex_instr *instr)
{
        fetch(instr->op == nir_texop_txf);
}
"""
DUMP = "32 %0 = undefined\n32 %1 = fneg %0\n32 %2 = fsat %0\n32 %3 = fabs %0\n32 %4 = ftwice %0\n"


@pytest.fixture
def table(nirls, write):
    write("mesa/VERSION", "26.3.0-devel\n")
    write("mesa/src/compiler/nir/nir_opcodes.py", OPCODES)
    write("mesa/src/compiler/nir/nir_intrinsics.py", "INTR_OPCODES = {}")
    write("mesa/src/compiler/nir/nir.h", "enum { nir_texop_txf, nir_texop_txs };")
    write("mesa/src/gallium/drivers/vc4/vc4_program.c", VC4)
    write("a.nir", DUMP)
    result = nirls("import-mesa", "mesa", "-o", "branch.json")
    assert "found no instruction selection for aco, brw" in result.stderr
    return nirls.folder / "branch.json"


def errors(nirls, *options):
    return [each["line"] for each in nirls.json("lint", "a.nir", *options) if each["severity"] == "error"]


def test_a_branchs_cases_count_at_once(nirls, table, write):
    lists = {
        "opcodes": "fneg fsat",
        "intrinsics": "load_input",
        "texture-ops": "txf",
        "missing-texture-ops": "txs",
    }
    assert json.loads(table.read_text())["backends"] == {"vc4": lists}
    assert errors(nirls, "--target", "vc4") == [2, 3]
    assert errors(nirls, "--target", "vc4", "--mesa", table) == [4, 5]
    write(
        "nirls.toml",
        'mesa = "branch.json"\ntarget = "mine"\n[targets.mine]\nextends = "vc4"\naccepts = ["ftwice"]',
    )
    assert errors(nirls) == [4]


def test_a_table_without_the_lists_leaves_the_shipped_ones(nirls, table):
    rows = json.loads(table.read_text())
    table.write_text(json.dumps({key: rows[key] for key in ("alu", "intrinsics")}))
    assert errors(nirls, "--target", "vc4", "--mesa", table) == [2, 3]


def test_malformed_lists_are_refused(nirls, table):
    table.write_text(json.dumps(json.loads(table.read_text()) | {"backends": {"vc4": {"opcodes": 3}}}))
    result = nirls("lint", "a.nir", "--target", "vc4", "--mesa", table)
    assert result.returncode == 2 and "`backends` is malformed" in result.stderr
