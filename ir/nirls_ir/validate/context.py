"""What a check may know about the surroundings of one line, and what it may say."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from nirls_ir.diagnostics import Diagnostic, error, line_fix, listed
from nirls_ir.opinfo.signatures import OpInfo
from nirls_ir.opinfo.versions import Version, VersionRange, only
from nirls_ir.syntax import nodes as n
from nirls_ir.syntax.def_info import DefInfo, plain_def_info
from nirls_ir.syntax.lines import Line
from nirls_ir.text.parsed_function import ParsedFunction
from nirls_ir.text.parsed_shader import ParsedShader


class CheckContext:
    """A check that looks only at def infos holds for every line with that template and those infos."""

    __slots__ = ("_function", "_shader", "def_info", "line", "looked_further", "opinfo")

    def __init__(
        self,
        shader: ParsedShader,
        function: ParsedFunction,
        opinfo: OpInfo,
        line: Line,
        def_info: Callable[[str], DefInfo | None],
    ) -> None:
        self._shader = shader
        self._function = function
        self.opinfo = opinfo
        self.line = line
        self.def_info = def_info
        self.looked_further = False

    @property
    def shader(self) -> ParsedShader:
        self.looked_further = True
        return self._shader

    @property
    def function(self) -> ParsedFunction:
        self.looked_further = True
        return self._function

    @property
    def releases(self) -> VersionRange:
        """Those that the dump may be from. It can read the whole dump, so ask once a line looks wrong."""
        return only(self.opinfo.tables[0].version) if self.opinfo.pinned else self.shader.releases

    def is_since(self, version: Version) -> bool:
        return self.releases.since >= version

    def is_before(self, version: Version) -> bool:
        return self.releases.before <= version

    def dest_info(self, dest: n.Dest | None) -> DefInfo | None:
        if isinstance(dest, n.Register):
            return self.def_info(dest.name)
        return dest and plain_def_info(dest)

    def misspelling(self, code: str, what: str, role: str, name: str, known: Iterable[str]) -> Diagnostic:
        """For a name that no table has. It may come from a newer Mesa, so it is only a warning."""
        message = f"no known Mesa release has the {what} `{name}`"
        if self.opinfo.pinned:
            message = f"Mesa {self.opinfo.tables[0].release} has no {what} `{name}`"
        if (guess := nearest(name, known)) is None:
            return error(code, f"{message}, so it is not checked", role, severity="warning")
        fix = line_fix(f"Change to `{guess}`", self.line.replaced(self.line.span(role), guess), safe=False)
        return error(code, f"{message}; did you mean `{guess}`?", role, severity="warning", fix=fix)


def nearest(name: str, known: Iterable[str]) -> str | None:
    return _nearest(name, frozenset(known))


@lru_cache(maxsize=256)
def _nearest(name: str, known: frozenset[str]) -> str | None:
    from difflib import get_close_matches  # few runs need it, and every run pays for an import

    return next(iter(get_close_matches(name[:100], sorted(known), n=1, cutoff=0.7)), None)


def alternatives(sizes: Iterable[int]) -> str:
    return listed(map(str, sorted(sizes)), "or")


def wrong_width(what: str, source: n.Source, nth: int, def_info: DefInfo, wanted: str) -> Diagnostic:
    message = f"{what} must have {wanted}, but {source.name} is {def_info.size}"
    return error("component-count", message, "source", nth, (source.name,))


def wrong_result(code: str, dest: n.Dest, def_info: DefInfo, reason: str, *suspects: str) -> Diagnostic:
    return error(code, f"{reason}, but {dest.name} is {def_info.size}", "dest", 0, (dest.name, *suspects))


def index_place(node: n.Intrinsic, name: str) -> tuple[str, int]:
    names = [index for index, _ in node.indices]
    return "index_comment" if node.positional else "index", names.index(name) if name in names else 0
