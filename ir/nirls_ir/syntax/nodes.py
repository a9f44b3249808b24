"""What a line says. Nodes are immutable and know no position, so dumps and versions share them.

They are named tuples because those are the cheapest to import and to build. Tell them apart with
`isinstance` or `match`, never with `==`.
"""

import re
from collections.abc import Container
from typing import NamedTuple

from nirls_ir.opinfo import indices as typed
from nirls_ir.opinfo.lookup import OpInfo
from nirls_ir.opinfo.signatures import Intrinsic as Signature

CHANNELS = typed.CHANNELS
NO_SUCH_CHANNEL = typed.NO_SUCH_CHANNEL

# ---- Operands


class Def(NamedTuple):
    """An SSA definition."""

    name: str
    bit_size: int
    num_components: int = 1
    divergence: str = ""  # "con", "div", or nothing
    debug_name: str = ""


class Element(NamedTuple):
    """The subscript of an old register array: `[offset + indirect]`."""

    offset: int
    indirect: str | None = None


class Register(NamedTuple):
    """An old register as a destination."""

    name: str
    element: Element | None = None
    mask: tuple[int, ...] | None = None  # None writes every channel


class Source(NamedTuple):
    """A use of a value or of an old register."""

    name: str
    swizzle: tuple[int, ...] | None = None  # None reads every channel in order
    negate: bool = False
    absolute: bool = False
    element: Element | None = None
    inline: tuple[str, ...] | None = None  # the constant as printed beside the name


Dest = Def | Register

# ---- Instructions. Each has `dest` and `sources`.


class Alu(NamedTuple):
    dest: Dest
    op: str
    sources: tuple[Source, ...]
    exact: bool = False  # spelt `!`; Mesa 26 puts it in `controls`
    flags: tuple[str, ...] = ()  # sat, nsw, nuw
    controls: tuple[str, ...] = ()  # exact, no-contract, no-reassoc, no-transform, sz, inf, nan


class Constant(NamedTuple):
    dest: Def
    values: tuple[int, ...]
    formats: tuple[tuple[str, ...], ...] = ()  # each channel as it is printed besides its bits
    sources: tuple[()] = ()


class Undefined(NamedTuple):
    dest: Def
    sources: tuple[()] = ()


class Intrinsic(NamedTuple):
    dest: Dest | None
    op: str
    sources: tuple[Source, ...]
    indices: tuple[tuple[str, str], ...] = ()  # under the op-info table's names; "" if unnamed
    positional: tuple[int, ...] = ()  # the bare numbers of Mesa 21 and older
    variables: tuple[str, ...] = ()  # before derefs were instructions

    def signature(self, opinfo: OpInfo) -> Signature | None:
        """That of the release which likeliest printed it. None if no release gives it as many sources."""
        printed = [name for name, _ in self.indices]
        return opinfo.intrinsic_for(self.op, len(self.sources), printed, len(self.positional))

    def decoded(self, signature: Signature | None = None) -> typed.Indices:
        """Without a signature, only the indices that are printed with their names."""
        return typed.decode_indices(self.indices, self.positional, signature.indices if signature else ())


class Texture(NamedTuple):
    dest: Dest
    op: str
    sources: tuple[Source, ...]
    roles: tuple[str, ...]  # one for each source: coord, lod, texture_deref…
    type: str | None  # float32, int…; Mesa 19 prints none
    fields: tuple[tuple[str, str], ...]  # ("texture", "3"), ("", "sparse"), ("", "2D")


class Deref(NamedTuple):
    dest: Dest
    kind: str  # var, array, wildcard, ptr_as_array, struct, cast
    sources: tuple[Source, ...]  # the parent, then an index that is not constant
    modes: tuple[str, ...]
    type: str
    precision: str  # of its variable: highp, mediump, lowp or nothing
    name: str = ""  # of the variable or the member
    subscript: int | None = None  # Mesa prints a constant index without the name of its value
    indices: tuple[tuple[str, str], ...] = ()  # a cast's stride and alignment
    in_bounds: bool = False


class Phi(NamedTuple):
    dest: Dest
    sources: tuple[Source, ...]
    blocks: tuple[str, ...]


class Call(NamedTuple):
    op: str  # call, cmat_call_reduce…
    callee: str
    sources: tuple[Source, ...]  # an indirect callee comes first
    indirect: bool = False
    dest: None = None
    words: str = ""  # before the first argument: the rest of the callee's name, then the parameter's

    def callee_among(self, declared: Container[str]) -> str:
        """Only the declarations tell where a name with spaces ends."""
        words = self.words.split()[:16]
        names = (" ".join([self.callee, *words[:count]]) for count in range(len(words), 0, -1))
        return next((name for name in names if name in declared), self.callee)


class Jump(NamedTuple):
    op: str  # break, continue, return, halt, goto
    sources: tuple[Source, ...] = ()
    targets: tuple[str, ...] = ()  # of a conditional goto: if true, if false
    dest: None = None


class Handle(NamedTuple):
    """`*%3` in a parallel copy: the register that a `decl_reg` value stands for."""

    source: Source


class ParallelCopy(NamedTuple):
    copies: tuple[tuple[Dest | Handle, Source | Handle], ...]
    sources: tuple[Source, ...]  # every value named, handles included
    dest: None = None


Instruction = Alu | Constant | Undefined | Intrinsic | Texture | Deref | Phi | Call | Jump | ParallelCopy

# ---- Control flow


class Impl(NamedTuple):
    name: str


class Edges(NamedTuple):
    """A `preds` or `succs` comment. None where the line says nothing."""

    preds: tuple[str, ...] | None
    succs: tuple[str, ...] | None


class Label(NamedTuple):
    name: str
    edges: Edges | None = None
    divergence: str = ""


class If(NamedTuple):
    sources: tuple[Source]


class Brace(NamedTuple):
    kind: str  # else, loop, continue, close


# ---- Declarations

STAGES_OF_MODE = {
    "shader_call_data": ("ANY_HIT", "CLOSEST_HIT", "MISS", "INTERSECTION", "CALLABLE"),
    "ray_hit_attrib": ("ANY_HIT", "CLOSEST_HIT", "INTERSECTION"),
    "task_payload": ("TASK", "MESH"),
    "node_payload": ("COMPUTE",),
    "node_payload_in": ("COMPUTE",),
}


class Field(NamedTuple):
    key: str
    value: str


class Variable(NamedTuple):
    name: str
    mode: str  # "" for a temporary
    type: str
    qualifiers: tuple[str, ...]
    location: tuple[str, ...] = ()  # slot with its channels, driver location, binding
    initializer: str | None = None

    @property
    def is_constrained(self) -> bool:
        """Whether its mode, a qualifier or an initialiser asks something of its type or of the stage."""
        if self.initializer and "[" in self.type:
            return True
        if self.mode == "image" or self.mode in STAGES_OF_MODE:
            return True
        return not {"compact", "per_view", "per_vertex"}.isdisjoint(self.qualifiers)

    @property
    def image_format(self) -> str | None:
        """Such as `r32_uint`, or `none`. None if it is not printed."""
        unknown = "none" if "none" in self.qualifiers and "image" in self.type else None
        return next((word for word in self.qualifiers if re.match(r"r\d+\w*_[a-z]+$", word)), unknown)

    @property
    def initializer_length(self) -> int:
        """How many braced elements stand inside the outer braces. 0 if it has none, or is cut off."""
        depth = elements = 0
        for brace in re.findall("[{}]", self.initializer or ""):
            depth += 1 if brace == "{" else -1
            elements += (brace, depth) == ("{", 2)
        return 0 if depth or "..." in (self.initializer or "") else elements


class RegisterDecl(NamedTuple):
    name: str
    bit_size: int
    num_components: int
    length: int  # 0 unless an array


class Parameter(NamedTuple):
    bit_size: int
    num_components: int
    name: str


class FunctionDecl(NamedTuple):
    name: str
    arity: int | None
    parameters: tuple[Parameter, ...] | None  # printed since Mesa 25
    attributes: tuple[str, ...] = ()  # entrypoint, inline…


class Aside(NamedTuple):
    """A line that declares nothing that instructions refer to."""

    kind: str  # preamble, struct, member, remark, elision
    text: str


class Blank(NamedTuple):
    """An empty line, a comment, or one of Mesa's `error:` notes."""


class Broken(NamedTuple):
    """A line that the grammar refuses."""

    dest: Def | None = None  # if the line is sound up to its `=`
    is_instruction: bool = False  # so it cannot have been a label, a brace or a jump


Declaration = Field | Variable | RegisterDecl | FunctionDecl | Aside
Node = Instruction | Impl | Edges | Label | If | Brace | Declaration | Blank | Broken


class Statement(NamedTuple):
    """A whole line."""

    node: Node
    comment: str = ""  # with its `//`
    note: str = ""  # what Mesa's validator wrote after `error:`
