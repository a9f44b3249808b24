"""How places are named, so that a variable and what it is lowered to can be one place."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from nirls_ir.model.variables import Variable

(
    ALIASED_BUFFERS,
    OVERLAPPING_BUFFERS,
    STRICT_SAMPLING,
    STRICT_INTERPOLATION,
    STRICT_WRAPPING,
    COARSE_DERIVATIVES,
    VISIBLE_WRITES,
) = ASSUMPTIONS = (
    "aliased_buffers",  # all storage buffers are one
    "overlapping_buffers",  # they are ranges of one, each with a start of its own
    "strict_sampling",  # a sample with implicit derivatives is undefined unless the whole quad takes it
    "strict_interpolation",  # `load_input` is flat; some drivers use it for every input
    "strict_wrapping",  # a result that breaks `nsw` or `nuw` is undefined
    "coarse_derivatives",  # those that do not say how fine they are
    "visible_writes",  # a barrier shows other invocations' writes to any memory, and so does the end
)


class Layout(NamedTuple):
    """By default, each place has the name that the shader's own text gives it."""

    io: Literal["", "location", "base"] = ""
    """What puts input and output variables into slots. Old releases print a location only as a number."""
    uniform_stride: int = 0
    """The bytes in one unit of a uniform's location, if uniforms are to lie in the first uniform buffer."""
    shifts_ubos: bool = False
    """Whether uniform buffers move up by one, as they do to make room for that buffer."""
    binds_resources: bool = False
    """Whether samplers and images go by their numbers, and shared variables by their offsets."""
    assumptions: frozenset[str] = frozenset()
    """Those of `ASSUMPTIONS` that hold."""
    declared: Mapping[str, Variable] = MappingProxyType({})
    """Declarations that replace the shader's own. A location is often assigned just before it is used."""
    header: Mapping[str, str] = MappingProxyType({})
    """Fields that replace the shader's own, for the same reason."""
    initializers: Mapping[tuple[str, int], int] = MappingProxyType({})
    """The bits of floats in initializers, by what is printed of them and their bit size."""
    structs: Mapping[str, Mapping[str, str]] = MappingProxyType({})
    """The type of each member that another dump mentions. A dump does not define its structs."""
