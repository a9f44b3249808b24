"""How a dump differs from an earlier version, where only a few lines of one function do."""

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
    """None if the difference may reach beyond `Change.rows` and the function's control flow."""
    if (splice := after.splice_since(before)) is None:
        return None
    old, new = before.function_at(splice.start - 1), after.function_at(splice.start - 1)
    if old is None or new is None or max(len(splice.old), len(splice.new)) > _MOST_ROWS:
        return None
    if not (old.encloses(splice.old) and new.encloses(splice.new) and after.has_functions_of(before, splice)):
        return None
    was = before.is_piece, before.is_old_dialect, old.has_broken_register
    is_alike = was == (after.is_piece, after.is_old_dialect, new.has_broken_register)
    return Change(old, new, after, splice) if is_alike else None
