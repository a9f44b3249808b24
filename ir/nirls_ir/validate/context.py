"""What a check may know about the surroundings of one line, and what it may say."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from nirls_ir.diagnostics import Diagnostic, error, listed
from nirls_ir.opinfo.indices import Indices
from nirls_ir.opinfo.lookup import OpInfo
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

    def moved_value(self, node: n.Intrinsic) -> tuple[str, str, DefInfo | None]:
        """The role, name and def info of what a load gives or a store takes."""
        if node.dest:
            return "dest", node.dest.name, self.dest_info(node.dest)
        return "source", node.sources[0].name, self.def_info(node.sources[0].name)


IntrinsicCheck = Callable[[n.Intrinsic, Indices, CheckContext], Iterator[Diagnostic]]


def nearest(name: str, known: Iterable[str]) -> str | None:
    return _nearest(name, frozenset(known))


@lru_cache(maxsize=256)
def _nearest(name: str, known: frozenset[str]) -> str | None:
    from difflib import get_close_matches  # few runs need it, and every run pays for an import

    return next(iter(get_close_matches(name[:100], sorted(known), n=1, cutoff=0.7)), None)


def alternatives(sizes: Iterable[int]) -> str:
    return listed(map(str, sorted(sizes)), "or")


def wrong_components(what: str, source: n.Source, nth: int, def_info: DefInfo, wanted: str) -> Diagnostic:
    message = f"{what} must have {wanted}, but {source.name} is {def_info.size}"
    return error("component-count", message, "source", nth, (source.name,))


def wrong_result(code: str, dest: n.Dest, def_info: DefInfo, reason: str, *suspects: str) -> Diagnostic:
    return error(code, f"{reason}, but {dest.name} is {def_info.size}", "dest", 0, (dest.name, *suspects))


def wrong_index(node: n.Intrinsic, name: str, message: str) -> Diagnostic:
    return error("intrinsic-index", message, *index_place(node, name))


def index_place(node: n.Intrinsic, name: str) -> tuple[str, int]:
    names = [index for index, _ in node.indices]
    return "index_comment" if node.positional else "index", names.index(name) if name in names else 0
