"""How a dump differs from an earlier version, where only a few instructions of one block do."""

from nirls_ir.memo import lazy
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader
from nirls_ir.text.splice import Splice, splice_between

_MOST_ROWS = 500  # more are checked sooner with the rest


class Change:
    def __init__(self, before: ParsedShader, after: ParsedShader, splice: Splice, function: ParsedFunction):
        self.after = after
        self.splice = splice
        self.function = function  # of `after`
        self.old = [before.lines[row] for row in splice.old]
        self.new = [after.lines[row] for row in splice.new]

    @lazy
    def keeps_layout(self) -> bool:
        """Whether each row still defines the same name, and is an instruction if it was one."""
        old, new = (
            [(line.defines, line.template.is_instruction) for line in each] for each in (self.old, self.new)
        )
        return old == new

    @lazy
    def rows(self) -> set[int]:
        """Those that may now be judged differently: the new rows, their users, and a phi below them."""
        function, templates = self.function, self.after.lines.templates
        rows = set(self.splice.new)
        if not self.keeps_layout or [line.template for line in self.old] != [
            line.template for line in self.new
        ]:
            rows.update(function.rows_using(*(line.defines for line in self.old + self.new)))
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


def change_between(before: ParsedShader, after: ParsedShader) -> Change | None:
    """None if the difference may reach further than `Change.rows`."""
    splice = splice_between(before.rows, after.rows)
    old, new = before.function_at(splice.start - 1), after.function_at(splice.start - 1)
    if old is None or new is None or max(len(splice.old), len(splice.new)) > _MOST_ROWS:
        return None
    if not (old.is_plain(splice.old) and new.is_plain(splice.new)) or before.is_piece != after.is_piece:
        return None
    # Other text around the dump can change how its rows are read.
    codes = before.lines.texts.copy()
    codes[splice.start : splice.old_stop] = after.lines.texts[splice.start : splice.new_stop]
    if codes != after.lines.texts:
        return None
    knows_as_much = (old.has_broken_control_flow, old.has_broken_register) == (
        new.has_broken_control_flow,
        new.has_broken_register,
    )
    return Change(before, after, splice, new) if knows_as_much else None
