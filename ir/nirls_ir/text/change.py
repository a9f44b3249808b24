"""How a dump differs from an earlier version, where only a few lines of one function do."""

from collections.abc import Iterable
from itertools import chain, compress, count
from operator import ne

from nirls_ir.memo import lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.splice import Splice

_MOST_ROWS = 500  # more are checked sooner with the rest


class Change:
    def __init__(
        self, earlier: ParsedFunction, function: ParsedFunction, after: ParsedShader, splice: Splice
    ):
        self.earlier = earlier
        self.function = function  # of `after`
        self.after = after
        self.splice = splice
        self.old = [earlier.lines[row] for row in splice.old]
        self.new = [function.lines[row] for row in splice.new]

    @lazy
    def keeps_control_flow(self) -> bool:
        """Whether it stays inside one block of a well-formed function."""
        is_plain = self.earlier.is_plain(self.splice.old) and self.function.is_plain(self.splice.new)
        return is_plain and self.earlier.has_broken_control_flow == self.function.has_broken_control_flow

    @property
    def rows_placed_anew(self) -> Iterable[int] | None:
        """Those that may now be in another block, or have other predecessors.

        None if any use may have lost its definition.
        """
        if self.keeps_control_flow:
            return ()
        if not (self.function.has_known_dominance or self.earlier.cfg.is_unstructured):
            # A definition now need only stand above its uses, and of the blocks only the first counts.
            below = self.earlier.block_starts[1] - self.splice.old_stop
            return range(self.splice.new_stop, self.splice.new_stop + below)
        return self._rewired_rows if self.keeps_dominance else None

    @property
    def keeps_dominance(self) -> bool:
        """Whether, of the rows outside it, each still dominates all that it did."""
        versions = self.earlier, self.function
        if not all(each.has_sound_cfg and not each.cfg.is_unstructured for each in versions):
            return False
        old, new = (each.cfg.dominance for each in versions)
        above, below, growth = self._blocks
        if above == below and not new.dominates(above, below + growth):
            return False
        for block in chain(range(1, above + 1), range(max(below, above + 1), len(self.earlier.cfg.preds))):
            # The new blocks that hold the start of this one, and the end of its nearest dominator that stays.
            start, parent = block if block <= above else block + growth, old.parents.get(block)
            if parent is None:
                if new.is_reachable(start):
                    return False
                continue
            while above < parent < below:
                parent = old.parents[parent]
            end = parent if parent < below else parent + growth
            if new.parents.get(start) != end and not new.dominates(end, start):
                return False
        return True

    @property
    def _rewired_rows(self) -> Iterable[int]:
        """Those of the blocks that it touches or leads to, and of any other with new predecessors."""
        (above, below, growth), cfg, starts = self._blocks, self.function.cfg, self.function.block_starts
        touched = range(above, below + growth + 1)
        blocks = {*touched, *(succ for block in touched for succ in cfg.succs[block])}
        was = self.earlier.cfg.pred_names
        blocks.update(compress(count(), map(ne, was[:above], cfg.pred_names)))
        blocks.update(compress(count(below + growth), map(ne, was[below:], cfg.pred_names[below + growth :])))
        return chain.from_iterable(range(starts[block], starts[block + 1]) for block in blocks)

    @property
    def _blocks(self) -> tuple[int, int, int]:
        """The old numbers of the blocks just above and below it, and how many blocks it adds."""
        above, below = map(self.earlier.block_number, (self.splice.start - 1, self.splice.old_stop))
        return above, below, len(self.function.cfg.preds) - len(self.earlier.cfg.preds)

    @property
    def keeps_structure(self) -> bool:
        """Whether it can neither put an instruction outside the blocks nor define a name again."""
        above = self.function.lines.templates[self.splice.start - 1]
        follows_instruction = above.is_instruction and not above.is_control_flow
        return self.keeps_control_flow and (
            self._keeps_layout or (follows_instruction and not self.function.redefinitions)
        )

    @lazy
    def _keeps_layout(self) -> bool:
        """Whether each row still defines the same name, and is an instruction if it was one."""
        old, new = (
            [(line.defines, line.template.is_instruction) for line in each] for each in (self.old, self.new)
        )
        return old == new

    @lazy
    def rows(self) -> set[int]:
        """Those that its instructions bear on: the new rows, their users, and a phi below them."""
        function, templates = self.function, self.after.lines.templates
        rows = set(self.splice.new)
        if not self._keeps_layout or [line.template for line in self.old] != [
            line.template for line in self.new
        ]:
            names = {line.defines for line in self.old + self.new if line.defines}
            versions = self.earlier.lines, function.lines  # a user outside the splice is in both
            rows.update(
                function.rows_using(*(name for name in names if all(each.may_use(name) for each in versions)))
            )
        below = next(
            row
            for row in function.rows[self.splice.new_stop - function.rows.start :]
            if templates[row].in_body
        )
        return rows | {below} if isinstance(templates[below].node, n.Phi) else rows

    @property
    def producers(self) -> set[int]:
        """The rows whose values have gained or lost a use."""
        names = {name for line in self.old + self.new for name in line.uses}
        return {row for name in names if (row := self.function.definitions.get(name)) is not None}


def change_between(before: ParsedShader, after: ParsedShader, splice: Splice | None = None) -> Change | None:
    """None if the difference may reach beyond `Change.rows` and the function's control flow."""
    if (splice := splice or after.splice_since(before)) is None:
        return None
    old, new = before.function_at(splice.start - 1), after.function_at(splice.start - 1)
    if old is None or new is None or max(len(splice.old), len(splice.new)) > _MOST_ROWS:
        return None
    if not (old.encloses(splice.old) and new.encloses(splice.new) and after.has_functions_of(before, splice)):
        return None
    was = before.is_piece, before.is_old_dialect, old.has_broken_register
    is_alike = was == (after.is_piece, after.is_old_dialect, new.has_broken_register)
    return Change(old, new, after, splice) if is_alike else None
