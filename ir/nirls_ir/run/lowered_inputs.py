"""Lets an input be set by its variable's name after its loads have been lowered to slots."""

from nirls_ir.glsl_types import Numeric
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.model.shader import Shader
from nirls_ir.model.variables import Variable
from nirls_ir.run.handlers.slots import stem_and_number
from nirls_ir.run.places import CHANNEL, LETTERS, spell


def slot_settings(shader: Shader, name: str, numbers: str) -> dict[str, str]:
    """`depth=1,2` is `in.VAR1.z=1` and `in.VAR1.w=2`, if that is where `depth` is declared to lie."""
    # A packed varying has dots in its own name.
    stem, dot, letter = (name, "", "") if name in shader.variables else name.rpartition(".")
    variable = shader.variables.get(stem)
    if variable is None or variable.mode != "shader_in":
        return {}
    type_ = variable.type
    if not isinstance(type_, Numeric) or type_.bit_size != 32 or type_.columns > 1:
        return {}
    words, first = numbers.strip("() ").split(","), min(variable.components, default=0)
    channels = [at for at in range(type_.num_components) if not dot or LETTERS[at] == letter]
    if len(words) == 1:
        words *= len(channels)
    return {
        spell((*space, *stem_and_number(location), CHANNEL, first + channel)): word
        for location in _locations(shader, variable)
        for space in (("in",), ("in", "interpolated"))
        for channel, word in zip(channels, words, strict=False)
    }


def _locations(shader: Shader, variable: Variable) -> set[str]:
    """As its loads spell it. Older ones give a bare number, or nothing but their base."""
    found = set()
    for instr in shader.instrs:
        if isinstance(instr, Intrinsic) and instr.op in ("load_input", "load_interpolated_input"):
            semantics, base = instr.indices.io_semantics, instr.indices.number("base") or 0
            location = semantics.location if semantics else str(base)
            is_its_own = (
                (base == variable.driver_location)
                if location.isdecimal()
                else (location == variable.location)
            )
            if is_its_own:
                found.add(location)
    return found
