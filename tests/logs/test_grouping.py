import random

import pytest

from logs.builders import dump, log_of

NO_LOCATIONS = "inputs: 0\noutputs: 0\nuniforms: 0\n"
LOCATIONS = "inputs: 1\noutputs: 1\nuniforms: 0\n"


def shaders(*dumps):
    return [entry.shader_number for entry in log_of(*dumps).entries]


def glsl_life(source, stage="FRAGMENT"):
    """The hash arrives after the first dump, and the name after linking."""
    wrapper = f"gl_mesa_tmp_{source:032x}"
    return [
        dump("glsl_to_nir", stage=stage, main=wrapper),
        dump("nir_inline_functions", stage=stage, source=source, main=wrapper),
        dump("nir_opt_dce", stage=stage, source=source),
        dump("nir_lower_io", stage=stage, source=source, name="GLSL1"),
        dump("nir_opt_cse", stage=stage, source=source, name="GLSL1"),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_any_interleaving_of_shaders_that_share_a_name_is_undone(seed):
    rng = random.Random(seed)
    lives = [glsl_life(source, rng.choice(["VERTEX", "FRAGMENT"])) for source in range(1, 6)]
    order = [at for at, life in enumerate(lives) for _ in life]
    rng.shuffle(order)
    numbers = {at: number for number, at in enumerate(dict.fromkeys(order), 1)}
    assert shaders(*(lives[at].pop(0) for at in order)) == [numbers[at] for at in order]


def test_a_source_compiled_or_linked_again_has_a_new_history():
    life = glsl_life(7)
    assert shaders(*life, *life, *life[1:]) == [1] * 5 + [2] * 5 + [3] * 4


def test_a_variant_goes_on_with_its_shader():
    first, second = glsl_life(1), glsl_life(2)
    assert shaders(*first, *second, *first[3:])[-2:] == [1, 1]


def test_without_hashes_a_name_used_again_is_told_by_its_missing_locations():
    life = [
        dump("nir_lower_io_to_temporaries", name="GLSL1", header=NO_LOCATIONS),
        dump("nir_lower_io_to_temporaries", name="GLSL1", header=NO_LOCATIONS),
        dump("nir_lower_io", name="GLSL1", header=LOCATIONS),
    ]
    assert shaders(*life, *life) == [1, 1, 1, 2, 2, 2]


def test_a_name_may_arrive_without_a_hash():
    assert shaders(dump("a_b"), dump("c_d", name="blit"), dump("e_f", name="clear")) == [1, 1, 2]


def test_a_dump_with_no_label_stays_with_its_shader():
    assert shaders(dump("a_b"), dump(), dump("c_d")) == [1, 1, 1]
    assert shaders(dump(source=1), dump(source=2), dump(source=1)) == [1, 2, 1]


def test_dumps_with_nothing_to_go_by_are_separate():
    assert shaders(dump(), dump(), dump(name="blit")) == [1, 2, 3]


@pytest.mark.parametrize(
    ("above", "name"),
    [
        ("nir_opt_cse\nnir_opt_dce", "nir_opt_dce"),
        ("nir_outer\nnir_inner\nnir_outer (finished)", "nir_outer"),
        ("r600::lower_sincos", "r600::lower_sincos"),
        ("NIR validation failed after nir_opt_if\n1 errors:", "nir_opt_if"),
        ("NIR validation failed after nir_opt_if in ../src/a.c:12\n2 errors:", "nir_opt_if"),
        ("NIR (final form) for fragment shader:", None),
        ("nir_opt_dce\n", None),
    ],
)
@pytest.mark.parametrize("prefix", ["", "MESA: info: "])
def test_the_pass_above_a_dump(above, name, prefix):
    text = "".join(f"{prefix}{row}\r\n" for row in dump(above, source=3, name="GLSL2").splitlines())
    log = log_of(text)
    assert [(entry.pass_name, entry.count_values()) for entry in log.entries] == [(name, 1)]
    assert log.histories[0].name == "GLSL2"


@pytest.mark.parametrize("label", ["nir_opt_dce", ""])
@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("32 %0 = load_const (0x7f800000 = inf)\ncon 32x2 %1.uv = vec2 %0, %0\n@terminate", 2),
        ("32 %0 = undefined\n// 32 %1 = mov %0", 1),
        ("decl_reg vec1 32 r0\nvec1 32 div ssa_0 = undefined\nr0 = mov ssa_0", 1),
        ("32 %0 = undefined\n32 %1 = %0; 32 %2 = %0", 3),
    ],
)
def test_values_are_counted_alike_with_and_without_parsing(label, body, values):
    assert log_of(dump(label, body)).entries[0].count_values() == values


def test_passes_with_no_dump_are_known():
    log = log_of("starting\nnir_a\n", dump("nir_b"), dump("nir_c\nnir_d\nnir_c (finished)"), "nir_e\n")
    assert list(log.passes_run()) == ["nir_a", "nir_b", "nir_c", "nir_d", "nir_e"]
    assert log.passes_at_end() == ["nir_e"]
