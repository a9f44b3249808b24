"""The `error:` notes in a dump that Mesa printed because validation failed."""

import re
from collections.abc import Collection, Iterator

from nirls_ir.diagnostics import Diagnostic, Place, Related
from nirls_ir.syntax import nodes as n
from nirls_ir.text.parsed_shader import ParsedShader

# From a telling part of the failed C condition to its meaning. The first match wins.
_MEANINGS = {
    r"nr_tagged_srcs|ssa_srcs->entries": "a use was left over when the function ended, which follows from a "
    "value used before its definition or from a phi source that matches no predecessor",
    r"SRC_TAG_SEEN|^entry\b": "a source is used before it is defined, or its definition was removed",
    r"nir_block_dominates": "a source is not defined on every path to its use",
    r"ssa_defs_found": "a value is defined twice, or used before its definition in the same block",
    r"Phi does not have a source": "the phi has no source for one of its block's predecessors",
    r"exec_list_length\(&instr->srcs\)": "the phi does not have one source for each predecessor",
    r"nir_instr_type_phi": "the phi comes after an instruction that is not a phi",
    r"swizzle\[i\]": "a swizzle reads a channel that its source lacks",
    r"src_bit_size == 16": "a float source is not 16, 32 or 64 bits",
    r"dest_bit_size == 16": "a float result is not 16, 32 or 64 bits",
    r"src_bit_size == instr_bit_size": "the sources differ in bit size",
    r"dest_bit_size == instr_bit_size": "the result's bit size differs from that of the sources",
    r"src_bit_size ==": "a source does not have the bit size that the opcode demands",
    r"dest_bit_size == nir_alu": "the result does not have the bit size that the opcode gives",
    r"nir_intrinsic_src_type": "the stored value's bit size differs from src_type",
    r"bit_size >= 8|bit_size\(instr->src\[0\]\) >= 8": "a 1-bit boolean is loaded or stored as memory",
    r"src->(?:ssa|reg\.reg)->bit_size": "a source has a bit size that the instruction does not take",
    r"bit_size & (?:dest_)?bit_size": "the result has a bit size that the instruction cannot give",
    r"src->ssa->num_components == 1": "a condition has more than one component",
    r"glsl_get_vector_elements": "the value has more or fewer components than the type behind the deref",
    r"src->(?:ssa|reg\.reg)->num_components": "a source has the wrong number of components",
    r"nir_tex_instr_dest_size": "the texture result has the wrong number of components",
    r"components_written|ssa\.num_components": "the result has the wrong number of components",
    r"num_components_valid|num_components <= 4": "a value has a number of components that NIR does not allow",
    r"write_mask": "the write mask does not fit the value's components",
    r"fp_math_ctrl": "the opcode cannot carry these float controls",
    r"nir_src_is_const\(\*offset_src\)": "an input or output of one slot has an offset that is not constant",
    r"align_mul|align_offset": "the alignment is not a power of two with a smaller offset",
    r"read_only_modes": "the store goes to read-only memory",
    r"glsl_type_is_vector_or_scalar": "the deref points to something that is no scalar or vector",
    r"modes? == ": "the deref's mode differs from that of its variable or parent",
    r"->type ==|glsl_type_is_|glsl_get_bare_type": "a deref's type does not fit its place",
    r"nir_block_last_instr": "the jump is not the last instruction of its block",
    r"state->loop": "a break or continue stands outside a loop",
    r"successors|predecessors": "the recorded control-flow edges differ from the real ones",
    r"num_params": "the call or parameter does not match the function's declaration",
    r"src_type_seen|nir_texop_": "the texture operation does not take these sources",
    r"divergent": "the divergence marks are out of date",
    r"->block ==|parent_instr|parent_if|->parent\b": "a pass left an instruction's links stale",
}
_LOCATION = re.compile(r"\s*\([^()]*:\d+\)\s*$")


def explain_note(note: str) -> str:
    condition = _LOCATION.sub("", note)[:500]
    meaning = next((words for part, words in _MEANINGS.items() if re.search(part, condition)), None)
    return f"Mesa's validator says that {meaning or 'this condition does not hold'}: `{condition}`"


def note_diagnostics(shader: ParsedShader, error_rows: Collection[int]) -> Iterator[Diagnostic]:
    """A note is an error unless nirls has found the mistake itself, when it is only information."""
    owners: dict[int, int] = {}  # for each note, the nearest row at or above it that is more than a note
    for row in shader.note_rows:
        is_alone = isinstance(shader.lines.templates[row].node, n.Blank)
        owner = owners[row] = owners.get(row - 1, max(0, row - 1)) if is_alone else row
        subject = (
            owner if isinstance(shader.lines.templates[owner].node, (n.Instruction, n.Variable)) else row
        )
        is_attached = not isinstance(shader.lines[subject].template.node, n.Blank)
        is_known = subject in error_rows or (not is_attached and bool(error_rows))
        related = (Related(Place(row, "note"), "Mesa's note"),) if subject != row else ()
        message = explain_note(shader.lines[row].template.note)
        yield Diagnostic(Place(subject), "mesa-error", message, "info" if is_known else "error", related)
