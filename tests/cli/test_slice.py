"""`nirls slice`. What a slice holds is tested in `ir/test_slices.py`."""

import pytest

SHADER = """\
shader: MESA_SHADER_FRAGMENT
decl_var shader_out INTERP_MODE_NONE none float colour (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)
decl_function helper ()

impl main {
    decl_var  INTERP_MODE_NONE none float spare
    block b0:  // preds:
    32    %0 = load_const (0x3f800000)
    1     %1 = @load_front_face
               // succs: b1 b2
    if %1 {
        block b1:  // preds: b0
        32    %2 = deref_var &spare (function_temp float)
                   @store_deref (%2, %0) (wrmask=x, access=none)
                   // succs: b3
    } else {
        block b2:  // preds: b0, succs: b3
    }
    block b3:  // preds: b1 b2
               // succs: b4
    loop {
        block b4:  // preds: b3
        32    %3 = phi b3: %0
                   break
                   // succs: b5
    }
    block b5:  // preds: b4
    32    %4 = fneg %3
    32    %5 = deref_var &colour (shader_out float)
               @store_deref (%5, %4) (wrmask=x, access=none)
               // succs: b6
    block b6:
}

impl helper {
    block b0:  // preds: , succs: b1
    block b1:
}
"""
SLICE = """\
shader: MESA_SHADER_FRAGMENT
decl_var shader_out INTERP_MODE_NONE none float colour (FRAG_RESULT_DATA0.x, 0, 0)
decl_function main () (entrypoint)

impl main {
    block b0:
    32    %0 = load_const (0x3f800000)
    loop {
        block b4:
        32    %3 = phi b0: %0
                   break
    }
    block b5:
    32    %4 = fneg %3
    block b6:
}
"""


@pytest.mark.parametrize("root", [["%4"], ["4"], ["--line", 30]], ids=str)
def test_it_prints_the_valid_shader_that_remains(nirls, write, root):
    log = write("a.log", "output\n" + "".join(f"MESA: info: {row}\r\n" for row in SHADER.splitlines()))
    result = nirls("slice", log, *root)
    assert (result.returncode, result.stdout, result.stderr) == (0, SLICE, "")
    assert nirls("lint", "-", input=SLICE).returncode == 0


@pytest.mark.parametrize(
    ("text", "root", "reason"),
    [
        (SHADER, ["%99"], "defines no value %99"),
        (SHADER, [], "is required"),
        (SHADER, ["--line", 8], "no instruction on this line"),
        (SHADER, ["--line", 999], "no NIR on this line"),
        (SHADER * 2, ["%4"], "pick one with --dump"),
        (SHADER.partition("    block b6")[0], ["%4"], "lost some of its lines"),
    ],
    ids=lambda each: each[:9] if isinstance(each, str) else "",
)
def test_it_refuses_with_the_reason(nirls, write, text, root, reason):
    result = nirls("slice", write("a.nir", text), *root)
    assert (result.returncode, result.stdout) == (2, "")
    assert reason in result.stderr


def test_the_slice_of_an_invalid_instruction_keeps_its_error(nirls, write):
    result = nirls("slice", write("a.nir", SHADER.replace("fneg %3", "fneg %3.y")), "%4")
    assert "fneg %3.y" in result.stdout
    assert "keeps 1 error" in result.stderr


def test_a_counterexample_as_the_two_slices_that_differ(nirls, write):
    before, after = write("before.nir", SHADER), write("after.nir", SHADER.replace("fneg", "fabs"))
    result = nirls("slice", after, "--against", before)
    assert result.returncode == 1
    assert "spare" not in result.stdout
    assert result.stdout.index("fneg") < result.stdout.index("after.nir:31: ") < result.stdout.index("fabs")
    _, *slices = (f"shader:{each}" for each in result.stdout.split("shader:"))
    assert nirls("verify", write("a.nir", slices[0]), write("b.nir", slices[1])).returncode == 1
    same = nirls("slice", before, "--against", before)
    assert (same.returncode, same.stdout) == (0, "")
