"""The scripts of docs/scripting.md, run as they stand there."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from nirls import api

SCRIPTS = re.findall(
    r"(?s)```python\n(.*?)```", (Path(__file__).parent.parent / "docs/scripting.md").read_text()
)
LOG = """\
starting
nir_opt_dce
shader: MESA_SHADER_COMPUTE
impl main {
    block b0:
    32x2  %0 = undefined
    32    %1 = fpow %0.x, %0.y
               @store_shared (%1, %1) (base=0, wrmask=x, align_mul=4, align_offset=0)
    block b1:
}
"""


def run(script, *paths):
    return subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)


def test_the_script_that_forbids_an_opcode(write):
    result = run(SCRIPTS[0], write("a.log", LOG))
    assert result.stdout == "line 7: 32    %1 = fpow %0.x, %0.y, used by store_shared, store_shared\n"
    assert result.returncode == 1
    assert run(SCRIPTS[0], write("b.log", LOG.replace("fpow", "fadd"))).returncode == 0


def test_the_script_that_rewrites_one(write):
    (dump,) = api.read_text(run(SCRIPTS[1], write("a.log", LOG)).stdout)
    assert [each.op for each in dump.shader.instrs] == ["undefined", "flog2", "fmul", "fexp2", "store_shared"]


def test_a_dump_knows_its_place():
    (dump,) = api.read_text(LOG)
    assert (dump.number, dump.pass_name, dump.line) == (1, "nir_opt_dce", 3)


def test_mistakes_raise_errors_that_say_why(tmp_path):
    with pytest.raises(api.UserError, match="cannot read"):
        api.read_file(tmp_path / "absent.nir")
    with pytest.raises(api.UserError, match="optimize"):
        api.run_passes(api.read_text(LOG)[0].shader, "optimise")
    with pytest.raises(api.Refusal, match="not valid"):
        api.run_passes(api.read_text(LOG.replace("%0.y", "%0.z"))[0].shader, "dce")


def test_building_goes_on_where_a_removed_instruction_stood():
    shader = api.read_text(LOG)[0].shader
    _, power, _ = shader.instrs
    b = api.Builder(shader.entrypoint).before(power)
    power.remove()
    power.dest.rewrite_uses(b.fmul(*power.srcs))
    assert [each.op for each in api.run_passes(shader).instrs] == ["undefined", "fmul", "store_shared"]
    with pytest.raises(api.Refusal, match="number of sources"):
        b.fmul(power.srcs[0])


def test_every_user_can_be_printed():
    (dump,) = api.read_text("1 %0 = undefined\nif %0 {\n1 %1 = inot %0\n}\n")
    uses = dump.shader.functions[0].defs["%0"].uses
    assert [api.print_instr(use.parent) for use in uses] == ["if %0", "1 %1 = inot %0"]


def test_the_script_that_verifies_one_file_against_another(write):
    a, b = write("a.log", LOG), write("b.log", LOG.replace("%0.x, %0.y", "%0.x, %0.x"))
    for path in a, b:
        path.write_text(path.read_text().replace("undefined", "load_const (0x40000000, 0x40400000)"))
    assert run(SCRIPTS[2], a, a).stdout.startswith("proved: ")
    assert run(SCRIPTS[2], a, b).stdout.startswith("wrong: ")
