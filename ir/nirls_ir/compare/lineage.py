"""What each instruction of a dump descends from. Unlike in a diff, many may have one ancestor."""

from nirls_ir.compare.comparison import Comparison
from nirls_ir.compare.listing import Listing
from nirls_ir.compare.sequences import common_subsequence


def ancestors(comparison: Comparison) -> dict[int, int]:
    """From items of the later dump to those of the earlier one. An ancestor has the same opcode."""
    old, new = comparison.old, comparison.new
    paired = {
        now: was for now, was in comparison.old_of.items() if now >= 0 and old.kinds[was] == new.kinds[now]
    }
    return {**_split(comparison, paired), **paired, **_scalarised(comparison, paired)}


def _scalarised(comparison: Comparison, paired: dict[int, int]) -> dict[int, int]:
    """Scalarising leaves, in the place of each vector instruction, one for each channel and a `vecN`."""
    old, new = comparison.old, comparison.new
    kept = {was: now for now, was in paired.items() if old.num_components(was) == new.num_components(now)}
    vectors = [was for was in range(len(old)) if was not in kept and old.num_components(was) > 1]
    older, groups = set(kept.values()), []
    for now, channels in enumerate(new.sources):
        is_vec = new.kinds[now] == f"vec{len(channels)}" and min(channels, default=-1) >= 0
        if is_vec and older.isdisjoint(channels) and len({new.kinds[each] for each in channels}) == 1:
            groups.append(channels)
    pairs = common_subsequence(
        [(old.kinds[was], old.num_components(was)) for was in vectors],
        [(new.kinds[channels[0]], len(channels)) for channels in groups],
    )
    return {channel: vectors[vector] for vector, group in pairs for channel in groups[group]}


def _split(comparison: Comparison, paired: dict[int, int]) -> dict[int, int]:
    """Pieces or copies of an instruction that is gone or reshaped have its opcode and first operand."""
    old, new = comparison.old, comparison.new
    intact = {was for now, was in paired.items() if old.operations[was] == new.operations[now]}
    gone = {
        (old.kinds[was], _through_moves(old, old.sources[was][0])): was
        for was in range(len(old))
        if was not in intact and old.sources[was]
    }
    found = {}
    for now in range(len(new)):
        if now not in paired and new.sources[now]:
            operand = comparison.old_of.get(_through_moves(new, new.sources[now][0]))
            if operand is not None and (key := (new.kinds[now], operand)) in gone:
                found[now] = gone[key]
    return found


def _through_moves(listing: Listing, item: int) -> int:
    while (
        item >= 0
        and listing.kinds[item] == "mov"
        and (source := min(listing.sources[item], default=item)) < item
    ):
        item = source
    return item
