import re

from nirls_passes.targets import TARGETS
from passes.lowering_checks import check_lowering, check_unchanged, findings_on, read


def test_one_mov_serves_both_sources():
    check_lowering(
        "swizzles",
        """
          16x4  %0 = undefined
        - 16x2  %1 = imin %0.yz, %0.yz
        + 16x2  %2 = mov %0.yz
        + 16x2  %1 = imin %2, %2
        """,
    )


def test_a_swizzle_folds_into_a_new_constant():
    check_lowering(
        "swizzles",
        """
          16    %0 = load_const (0x0001)
          16x2  %1 = undefined
        - 16x2  %2 = iand %1, %0 (0x1).xx
        + 16x2  %3 = load_const (0x0001, 0x0001)
        + 16x2  %2 = iand %1, %3 (0x1, 0x1)
        """,
    )


def test_a_swizzle_is_dropped_where_the_halves_are_equal():
    check_lowering(
        "swizzles",
        """
          16x2  %0 = undefined
          16x2  %1 = vec2 %0.y, %0.y
          16x2  %2 = load_const (0x0003, 0x0003)
          16x2  %3 = imul %1.yx, %2 (0x3, 0x3)
          16x2  %4 = imul %3, %0.xx
        - 16x2  %5 = ior %1.yx, %4.yy
        + 16x2  %5 = ior %1, %4
        - 16    %6 = inot %4.y
        + 16    %6 = inot %4.x
        """,
    )


def test_frcp_and_scalars_do_not_replicate():
    check_lowering(
        "swizzles",
        """
          16    %0 = undefined
          16x2  %1 = frcp %0.xx
        - 16x2  %2 = ixor %0.xx, %1.xx
        + 16x2  %3 = mov %0.xx
        + 16x2  %4 = mov %1.xx
        + 16x2  %2 = ixor %3, %4
        """,
    )


def test_a_clamps_swizzle_moves_after_it_and_applies_once():
    check_lowering(
        "swizzles",
        """
          vec4 16 ssa_0 = undefined
        - vec2 16 ssa_1 = fsat! -ssa_0.wz
        + vec2 16 ssa_2 = fsat! -ssa_0.zw
        + vec2 16 ssa_1 = mov ssa_2.yx
        """,
    )


def test_modifiers_stay_on_the_user():
    check_lowering(
        "swizzles",
        """
          vec2 16 ssa_0 = undefined
        - vec2 16 ssa_1 = fddx -abs(ssa_0.yx)
        + vec2 16 ssa_2 = mov ssa_0.yx
        + vec2 16 ssa_1 = fddx -abs(ssa_2)
        """,
    )


def test_other_sizes_are_left_alone():
    check_unchanged("swizzles", "32x2  %0 = undefined\n32x2  %1 = iand %0.yx, %0\n32    %2 = b2i32 %0.y\n")


def bifrost_instructions(path):
    """By value number. A result's own swizzle is left out: Mesa's pass always clears it."""
    return dict(re.findall(r"(?m)^ +(\d+)(?:\.h00)? = (.*)", path.read_text()))


def test_a_pair_is_flagged_exactly_if_mesas_pass_changes_it(shared):
    paths = sorted((shared / "mesa/bifrost").glob("*.nir"))
    assert paths
    for path in paths:
        shader = read(path.read_text())
        before, after = (
            bifrost_instructions(path.with_suffix(f".{when}.bir")) for when in ("before", "after")
        )
        flagged = {each.place.row for each in findings_on(shader, TARGETS["bifrost"])}
        for row, line in enumerate(shader.lines):
            if found := re.match(r"\s*vec2 16 ssa_(\d+) = (?!intrinsic|vec2|mov)(fdd)?", line.text):
                # A derivative is a sum of two CLPERs, and they take the swizzle.
                numbers = re.findall(r"\b\d+\b", before[found[1]]) if found[2] else [found[1]]
                is_changed = any(before[each] != after[each] for each in numbers)
                assert (row in flagged) == is_changed, f"{path.name}: {line.text}"
