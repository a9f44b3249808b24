"""What the built-in targets refuse, release by release."""

import pytest

from nirls_ir.opinfo.lookup import for_dialect, pinned
from nirls_ir.opinfo.table import shipped
from nirls_ir.validate.driver import opinfo_for
from nirls_passes.catalogue import passes_for
from nirls_passes.checks import check_target
from nirls_passes.driver import lower
from nirls_passes.standing import standings
from nirls_passes.targets import BUILT_IN, TARGETS
from nirls_passes.targets.loading import read_data, target_from_settings
from passes.lowering_checks import check_same_meaning, read, text_of

VALUES = "8x4 %8 = undefined\n16x4 %16 = undefined\n32x8 %32 = undefined\n64 %64 = undefined\n"
EVERY = " ".join(BUILT_IN)
OLD_HEADER, NEW_HEADER = "subgroup_size: 0", "max_subgroup_size: 128"


def shader_with(code, field="name: t"):
    return read(
        f"shader: MESA_SHADER_FRAGMENT\n{field}\nimpl main {{\nblock b0:\n{VALUES}{code}\nblock b1:\n}}\n"
    )


def found(target, code, mesa=None, field="name: t"):
    shader = shader_with(code, field)
    target = TARGETS[target] if isinstance(target, str) else target
    return check_target(shader, opinfo_for(shader, mesa and pinned(shipped(mesa))), target)


def codes(*arguments, **options):
    return [each.code for each in found(*arguments, **options)]


def lowered(target, code, mesa=None, field="name: t"):
    shader = shader_with(code, field)
    opinfo = opinfo_for(shader, mesa and pinned(shipped(mesa)))
    result = lower(shader, passes_for(TARGETS[target]), opinfo).shader
    check_same_meaning(shader, result)
    return text_of(result)


@pytest.mark.parametrize(
    ("code", "rule", "refusing"),
    [
        ("32 %1 = fmod %32.a, %32.b", "unsupported-opcode", EVERY),
        ("32 %1 = umin %32.a, %32.b", "unsupported-opcode", "vc4"),
        ("32 %1 = fdiv %32.a, %32.b", "unsupported-opcode", "aco brw ir3 nak agx bifrost vc4"),
        ("32 %1 = fround_even %32.a", "unsupported-opcode", "etnaviv vc4"),  # agx has it through a macro
        ("32 %1 = fsign %32.a", "unsupported-opcode", "brw agx bifrost dxil"),  # brw's case only aborts
        ("32 %1 = ineg %32.a", "unsupported-negate", "aco vc4 dxil"),
        ("32 %1 = pack_half_2x16 %32.ab", "vector-op", "aco brw nak bifrost dxil"),
        ("32 %1 = pack_half_2x16 %32.ab", "unsupported-opcode", "ir3 agx etnaviv vc4"),
        ("32 %1 = fdot2 %32.ab, %32.cd", "vector-op", EVERY.replace("etnaviv", "")),
        ("32x4 %1 = fadd %32.abcd, %32.abcd", "vector-op", "aco brw nak agx bifrost vc4 dxil"),
        ("32x8 %1 = fadd %32, %32", "vector-op", EVERY),
        ("16x2 %1 = fmul %16.xy, %16.xy", "vector-op", "brw agx vc4 dxil"),
        ("64 %1 = fadd %64, %64", "unsupported-size", "ir3 agx etnaviv bifrost vc4"),
        ("32 %1 = f2i32 %64", "unsupported-size", "ir3 agx etnaviv bifrost vc4"),
        ("16 %1 = imin %16.x, %16.x", "unsupported-size", "nak vc4"),
        ("16 %1 = iadd %16.x, %16.x", "unsupported-size", "nak vc4"),
        ("32 %1 = imul %32.a, %32.b", "unsupported-size", "ir3"),
        ("64 %1 = ishl %64, %32.a", "unsupported-size", "ir3 etnaviv bifrost vc4"),
        ("32 %1 = i2i32 %64", "unsupported-size", "ir3 agx etnaviv"),
        ("16x2 %1 = f2i16 %32.ab", "vector-op", "aco brw nak agx bifrost vc4 dxil"),
        ("16x2 %1 = f2i16 %16.xy", "vector-op", "aco brw nak agx vc4 dxil"),
        ("32 %1 = @load_global_invocation_index", "unsupported-intrinsic", EVERY),
        (
            "32x2 %1 = (int32)txs %32 (lod), 0 (texture)",
            "unsupported-texture-op",
            "aco brw nak agx etnaviv bifrost vc4",
        ),
        ("32x4 %1 = (float32)txl %32 (coord), 0 (texture), 0 (sampler)", "unsupported-texture-op", ""),
    ],
)
def test_which_targets_refuse(code, rule, refusing):
    assert [name for name in BUILT_IN if rule in codes(name, code, "26.1")] == refusing.split()


@pytest.mark.parametrize(
    ("target", "code", "words"),
    [
        (
            "aco",
            "32 %1 = fmod %32.a, %32.b",
            "aco has no case for `fmod`; Mesa normally removes it with the option `lower_fmod`",
        ),
        ("brw", "32 %1 = fsub %32.a, %32.b", "the option `has_fsub` turned off"),
        ("aco", "16 %1 = flrp %16.x, %16.y, %16.z", "the option `lower_flrp16`"),
        ("nak", "32 %1 = f2u32_sat %32.a", "the option `has_f2u_sat` turned off"),
        ("agx", "32 %1 = udiv %32.a, %32.b", "`nir_lower_idiv`"),
        (
            "ir3",
            "64 %1 = iadd %64, %64",
            "ir3 has no 64-bit `iadd`; Mesa normally removes it with `nir_lower_int64`",
        ),
        ("ir3", "32 %1 = imul %32.a, %32.b", "ir3 has no 32-bit `imul`; the driver must lower it first"),
        ("nak", "64 %1 = fsin %64", "nak has no 64-bit `fsin`; the driver must lower it first"),
        ("vc4", "32 %1 = fneg %32.a", "lower it with `fneg`, as Mesa does with the option `lower_fneg`"),
        ("bifrost", "16x2 %1 = iand %16.yx, %16.xy", "cannot encode `%16.yx`"),
        ("bifrost", "16x2 %1 = iand %16.yx, %16.xy", "costs up to one more instruction"),
    ],
)
def test_messages(target, code, words):
    (only,) = found(target, code)
    assert words in only.message


def test_one_fault_gives_one_diagnostic():
    assert codes("brw", "1 %1 = flt %32.a, %32.b\n32 %2 = bcsel %1, %32.a, %32.b") == ["one-bit-bool"]


def test_nak_compares_two_halves_at_once():
    assert codes("nak", "1x2 %1 = flt %16.xy, %16.zw") == []
    assert codes("nak", "1x2 %1 = flt %32.ab, %32.cd") == ["vector-op"]


def test_vc4_goes_on_past_an_intrinsic_that_it_lacks():
    code = "32 %1 = @load_instance_id\n32 %2 = (int32)query_levels 0 (texture)"
    assert [each.severity for each in found("vc4", code)] == ["warning"] * 2


def test_a_newer_name_is_not_accused():
    assert codes("ir3", "32 %1 = ffma_weak %32.a, %32.b, %32.c\n64 %2 = fmad %64, %64, %64") == []


def test_a_missing_case_is_no_error_in_a_release_that_was_not_read():
    code = "32 %1 = @load_core_id\n32 %2 = fmod %32.a, %32.b\n64 %3 = iadd %64, %64\n"
    code += "32 %4 = uclz %32.a"
    assert [each.severity for each in found("ir3", code, "26.1")] == ["error"] * 4
    assert [each.severity for each in found("ir3", code, "26.2")] == ["info", "error", "info", "info"]


def test_a_case_that_some_possible_release_has_is_enough():
    code = "32x4 %1 = (float32)tg4 %32 (coord), 0 (gather_component), 0 (texture), 0 (sampler)"
    assert [codes("etnaviv", code, mesa) for mesa in ("25.0", "26.1", None)] == [
        ["unsupported-texture-op"],
        [],
        [],
    ]


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        ("8x4 %1 = iadd %8, %8", ["vector-op"], []),
        ("16x2 %1 = f2i16 %16.xy", ["vector-op"], []),
        ("16x4 %1 = iadd %16, %16", ["vector-op"], ["vector-op"]),
        ("32 %1 = b16csel %16.x, %32.a, %32.b", [], ["select-size"]),
        ("16x2 %1 = uhadd %16.xx, %16.xy", [], ["illegal-swizzle"]),
    ],
)
def test_bifrost_follows_the_release(code, old, new):
    assert codes("bifrost", code, "25.0") == codes("bifrost", code, field=OLD_HEADER) == old
    assert codes("bifrost", code, "26.1") == new
    assert codes("bifrost", code) == [each for each in old if each in new]


def test_valhall_swizzles_more():
    valhall = target_from_settings("valhall", {"extends": "bifrost", "swizzles": "valhall"})
    assert codes(valhall, "16x2 %1 = iadd %16.xx, %16.xy\n16x2 %2 = iand %16.yx, %16.xy") == []
    assert codes(valhall, "16x2 %1 = iand %16.xy, %16.yx") == ["illegal-swizzle"]


@pytest.mark.parametrize(
    ("mesa", "field", "comparison", "select"),
    [
        ("25.0", "name: t", "flt16", "b16csel"),
        (None, OLD_HEADER, "flt16", "b16csel"),
        ("26.1", "name: t", "flt16", "b32csel"),
        (None, NEW_HEADER, "flt16", "b32csel"),
        ("26.2", "name: t", "flt32", "b32csel"),
    ],
)
def test_bifrosts_booleans_follow_the_release(mesa, field, comparison, select):
    text = lowered("bifrost", "1 %1 = flt %16.x, %16.z\n32 %2 = bcsel %1, %32.a, %32.b", mesa, field)
    assert f"= {comparison} " in text and f"= {select} " in text


def test_an_evident_release_gets_no_opcode_that_it_lacks():
    text = lowered("bifrost", "1 %1 = flt %16.x, %16.z\n32 %2 = ffma_weak %32.a, %32.b, %32.c")
    assert "= flt32 " in text


def test_a_selects_condition_is_converted():
    text = lowered("bifrost", "32 %1 = flt32 %32.a, %32.b\n16 %2 = b32csel %1, %16.x, %16.z", "26.1")
    assert "= i2i16 %1" in text and "= b16csel " in text


def test_a_conversion_that_would_read_two_registers_is_split():
    assert lowered("bifrost", "16x2 %1 = f2u16 %32.ab\n16x2 %2 = f2u16 %16.xy", "26.1").count("= f2u16 ") == 3


def test_standings():
    def of(name, kind="opcode"):
        grouped = standings(kind, name, TARGETS.values(), for_dialect(old=False))
        return {words: " ".join(names) for words, names in grouped.items()}

    assert of("fmod") == {"not supported; Mesa removes it with the option `lower_fmod`": EVERY}
    assert of("fneg")["not supported; lower it with `fneg`"] == "vc4 dxil"
    assert of("fadd")["scalar, or vec2 at 16 bits"] == "aco nak"
    assert of("fadd")["up to vec4; not at 64 bits"] == "ir3 etnaviv"
    assert of("bcsel")["not at 1 bit; lower it with `bool-to-int32`"] == "brw etnaviv vc4"
    assert of("flt")["scalar, or vec2 at 16 bits"] == "nak"
    assert of("imin")["scalar only; not at 8, 16 or 64 bits"] == "nak vc4"
    assert not any("not at" in words for words in of("b2f32"))
    assert of("load_const_ir3", "intrinsic")["legal"] == "ir3"
    assert any("CSEL" in words for words in of("imin"))


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_file_passes_the_checks_of_a_users_target(name):
    data = read_data(name)
    own = {key: value for key, value in data.items() if key not in ("since", "source", "cases")}
    for settings in (own, *data.get("since", {}).values()):
        assert target_from_settings("copy", settings) != TARGETS["none"]._replace(name="copy")


def test_what_the_back_ends_really_received_is_clean(nirls, shared):
    for folder in sorted((shared / "mesa/backends").iterdir()):
        flagged = nirls.json("lint", "--target", folder.name, *sorted(folder.iterdir())[::4])
        assert [each for each in flagged if each["severity"] in ("error", "warning")] == []
