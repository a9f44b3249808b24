"""What the common intrinsics do, and what their sources are."""

import re
from typing import NamedTuple

from nirls_ir.opinfo.descriptions.opcodes import describe_opcode


class IntrinsicText(NamedTuple):
    description: str
    sources: str = ""
    """The names of the sources, in order, with spaces between."""
    formula: str = ""


_Row = tuple[str] | tuple[str, str] | tuple[str, str, str]

_VARIABLES: dict[str, _Row] = {
    "load_deref": ("Reads the variable, or the part of one, that a deref points at.", "deref", "*deref"),
    "store_deref": (
        "Writes the channels in the write mask through a deref.",
        "deref value",
        "*deref = value",
    ),
    "copy_deref": (
        "Copies a whole variable, or part of one, of any type.",
        "target source",
        "*target = *source",
    ),
    "memcpy_deref": (
        "Copies a number of bytes from one deref to another.",
        "target source size",
        "memcpy(target, source, size)",
    ),
    "deref_buffer_array_length": (
        "How many elements a buffer's last, open-ended array has room for.",
        "deref",
        "(buffer size - array offset) / stride",
    ),
    "deref_texture_src": (
        "Stands for a texture's deref as a source of a texture instruction.",
        "deref",
        "deref",
    ),
    "interp_deref_at_centroid": (
        "Interpolates an input at the centre of the pixel's covered part.",
        "deref",
        "interpolate(*deref, centroid)",
    ),
    "interp_deref_at_sample": (
        "Interpolates an input at the position of one sample.",
        "deref sample",
        "interpolate(*deref, position of sample)",
    ),
    "interp_deref_at_offset": (
        "Interpolates an input at an offset from the pixel's centre.",
        "deref offset",
        "interpolate(*deref, pixel centre + offset)",
    ),
    "interp_deref_at_vertex": ("Reads an input as one vertex of the primitive gave it.", "deref vertex"),
    "load_param": ("Reads a parameter of the current function.", "", "parameters[param_idx]"),
    "decl_reg": (
        "Declares a register: storage that, unlike a value, can be written again. Gives its handle.",
        "",
        "new register[num_array_elems]",
    ),
    "load_reg": ("Reads a register.", "register", "register[base]"),
    "store_reg": (
        "Writes the channels in the write mask to a register.",
        "value register",
        "register[base] = value",
    ),
    "load_reg_indirect": (
        "Reads a computed element of a register array.",
        "register index",
        "register[base + index]",
    ),
    "store_reg_indirect": (
        "Writes a computed element of a register array.",
        "value register index",
        "register[base + index] = value",
    ),
}

_INPUTS_AND_OUTPUTS: dict[str, _Row] = {
    "load_input": (
        "Reads a shader input without interpolation.",
        "offset",
        "inputs[base + offset], from channel `component`",
    ),
    "load_interpolated_input": (
        "Reads a fragment input, interpolated across the primitive.",
        "barycentrics offset",
        "interpolate(inputs[base + offset], barycentrics)",
    ),
    "load_per_vertex_input": (
        "Reads an input of one vertex of the primitive or patch.",
        "vertex offset",
        "inputs[vertex][base + offset]",
    ),
    "load_input_vertex": (
        "Reads a fragment input as one vertex gave it.",
        "vertex offset",
        "inputs[vertex][base + offset]",
    ),
    "load_output": (
        "Reads an output back; in a fragment shader, the framebuffer.",
        "offset",
        "outputs[base + offset]",
    ),
    "load_per_vertex_output": (
        "Reads back an output of one vertex.",
        "vertex offset",
        "outputs[vertex][base + offset]",
    ),
    "store_output": (
        "Writes the channels in the write mask to a shader output.",
        "value offset",
        "outputs[base + offset] = value, from channel `component`",
    ),
    "store_per_vertex_output": (
        "Writes an output of one vertex.",
        "value vertex offset",
        "outputs[vertex][base + offset] = value",
    ),
    "store_per_primitive_output": (
        "Writes an output of one primitive of a mesh.",
        "value primitive offset",
        "outputs[primitive][base + offset] = value",
    ),
    "load_barycentric_pixel": (
        "The weights that interpolate an input at the pixel's centre.",
        "",
        "weights(pixel centre)",
    ),
    "load_barycentric_centroid": (
        "The weights that interpolate an input inside the pixel's covered part.",
        "",
        "weights(centroid)",
    ),
    "load_barycentric_sample": (
        "The weights that interpolate an input at the current sample.",
        "",
        "weights(position of this sample)",
    ),
    "load_barycentric_at_sample": (
        "The weights that interpolate an input at a given sample.",
        "sample",
        "weights(position of sample)",
    ),
    "load_barycentric_at_offset": (
        "The weights that interpolate an input at an offset from the pixel's centre.",
        "offset",
        "weights(pixel centre + offset)",
    ),
    "emit_vertex": (
        "Makes a vertex of the outputs written so far, which then become undefined.",
        "",
        "streams[stream_id].append(outputs)",
    ),
    "end_primitive": ("Ends the current strip of a geometry shader.", "", "streams[stream_id].restart()"),
    "emit_vertex_with_counter": ("`emit_vertex`, with the counts so far as sources.",),
    "end_primitive_with_counter": ("`end_primitive`, with the counts so far as sources.",),
    "set_vertex_and_primitive_count": ("States how many vertices and primitives the shader made.",),
}

_MEMORY: dict[str, _Row] = {
    "load_global_offset": (
        "Reads memory at an offset from an address.",
        "address offset",
    ),
    "store_global_offset": (
        "Writes memory at an offset from an address.",
        "value address offset",
    ),
    "deref_buffer_address": ("The address of the buffer that a deref points at.", "deref", "&*deref"),
    "abort": ("Stops the shader for good, and leaves a message for the application.", "message"),
    "load_uniform": (
        "Reads a uniform outside any block. The driver chooses the offset's unit.",
        "offset",
        "uniforms[base + offset]",
    ),
    "load_ubo": ("Reads a uniform buffer at an offset in bytes.", "buffer offset", "ubos[buffer][offset]"),
    "load_ubo_vec4": (
        "Reads a uniform buffer at an offset in 16-byte slots.",
        "buffer offset",
        "ubos[buffer][16 * (base + offset)], from channel `component`",
    ),
    "load_push_constant": (
        "Reads Vulkan's push constants at an offset in bytes.",
        "offset",
        "push_constants[base + offset]",
    ),
    "load_constant": ("Reads the shader's own constant data.", "offset", "constant_data[base + offset]"),
    "load_kernel_input": ("Reads an argument of an OpenCL kernel.", "offset", "arguments[base + offset]"),
    "load_ssbo": ("Reads a storage buffer at an offset in bytes.", "buffer offset", "ssbos[buffer][offset]"),
    "store_ssbo": (
        "Writes a storage buffer at an offset in bytes.",
        "value buffer offset",
        "ssbos[buffer][offset] = value",
    ),
    "get_ssbo_size": ("The size of a storage buffer in bytes.", "buffer", "size(ssbos[buffer])"),
    "load_shared": ("Reads the memory that a workgroup shares.", "offset", "shared[base + offset]"),
    "store_shared": (
        "Writes the memory that a workgroup shares.",
        "value offset",
        "shared[base + offset] = value",
    ),
    "load_scratch": ("Reads the invocation's private memory.", "offset", "scratch[offset]"),
    "store_scratch": ("Writes the invocation's private memory.", "value offset", "scratch[offset] = value"),
    "load_global": ("Reads memory at an address.", "address", "*address"),
    "load_global_constant": (
        "Reads memory that does not change while the shader runs.",
        "address",
        "*address",
    ),
    "store_global": ("Writes memory at an address.", "value address", "*address = value"),
    "vulkan_resource_index": (
        "Names one element of a binding in a descriptor set.",
        "element",
        "sets[desc_set][binding][element]",
    ),
    "vulkan_resource_reindex": (
        "Moves a resource index along its binding's array.",
        "resource step",
        "resource + step",
    ),
    "load_vulkan_descriptor": (
        "Turns a resource index into a pointer to the buffer.",
        "resource",
        "descriptors[resource]",
    ),
    "barrier": (
        "Waits for other invocations, orders memory accesses, or both, as its scopes say.",
        "",
        "order(memory_modes, memory_scope); wait(execution_scope)",
    ),
    "scoped_barrier": (
        "Waits for other invocations, orders memory accesses, or both, as its scopes say.",
        "",
        "order(memory_modes, memory_scope); wait(execution_scope)",
    ),
    "control_barrier": ("Waits until the whole workgroup has come this far.",),
    "memory_barrier": ("Orders the memory accesses before it ahead of those after it.",),
    "memory_barrier_shared": ("Orders accesses to shared memory.",),
}

_FRAGMENTS: dict[str, _Row] = {
    "load_tile_image": ("Reads what an attachment already holds at this fragment.",),
    "discard": ("Throws the fragment away.",),
    "discard_if": ("Throws the fragment away if the condition holds.", "condition", "if (condition) discard"),
    "terminate": ("Throws the fragment away and stops the invocation.",),
    "terminate_if": (
        "Throws the fragment away and stops, if the condition holds.",
        "condition",
        "if (condition) terminate",
    ),
    "demote": ("Throws the fragment away, but runs on so that its neighbours have derivatives.",),
    "demote_if": (
        "Demotes the invocation to a helper if the condition holds.",
        "condition",
        "if (condition) demote",
    ),
    "is_helper_invocation": ("Whether the invocation runs only for its neighbours' derivatives by now.",),
    "is_sparse_texels_resident": ("Whether a sparse read found all its texels in memory.", "code"),
}

_SUBGROUPS: dict[str, _Row] = {
    "reduce": (
        "Combines a value over the active invocations of a subgroup or cluster.",
        "value",
        "reduction_op(value of each invocation)",
    ),
    "inclusive_scan": ("Combines a value over the active invocations up to and including this one.", "value"),
    "exclusive_scan": ("Combines a value over the active invocations before this one.", "value"),
    "ballot": (
        "A mask of the active invocations for which a condition holds.",
        "condition",
        "result.bit[i] = condition of invocation i",
    ),
    "inverse_ballot": ("This invocation's bit of a mask.", "mask", "mask.bit[invocation]"),
    "elect": (
        "True in exactly one active invocation of the subgroup.",
        "",
        "this == min(active invocations)",
    ),
    "vote_any": (
        "Whether a condition holds in any active invocation.",
        "condition",
        "ballot(condition) != 0",
    ),
    "vote_all": (
        "Whether a condition holds in every active invocation.",
        "condition",
        "ballot(!condition) == 0",
    ),
    "vote_ieq": ("Whether an integer is the same in every active invocation.", "value"),
    "vote_feq": ("Whether a float is the same in every active invocation.", "value"),
    "read_invocation": (
        "A value as one invocation has it; all must name the same one.",
        "value invocation",
        "value of invocation",
    ),
    "read_first_invocation": (
        "A value as the first active invocation has it.",
        "value",
        "value of min(active invocations)",
    ),
    "shuffle": ("A value as another invocation has it.", "value invocation", "value of invocation"),
    "shuffle_xor": (
        "A value from the invocation whose index differs in the given bits.",
        "value mask",
        "value of (this ^ mask)",
    ),
    "shuffle_up": (
        "A value from an invocation with a lower index.",
        "value distance",
        "value of (this - distance)",
    ),
    "shuffle_down": (
        "A value from an invocation with a higher index.",
        "value distance",
        "value of (this + distance)",
    ),
    "quad_broadcast": (
        "A value as one invocation of the 2x2 quad has it.",
        "value invocation",
        "value of (this & ~3 | invocation)",
    ),
    "quad_swap_horizontal": (
        "A value from the neighbour in the quad's same row.",
        "value",
        "value of (this ^ 1)",
    ),
    "quad_swap_vertical": (
        "A value from the neighbour in the quad's same column.",
        "value",
        "value of (this ^ 2)",
    ),
    "quad_swap_diagonal": ("A value from the opposite corner of the quad.", "value", "value of (this ^ 3)"),
}

_VENDORS: dict[str, _Row] = {
    "load_global_intel": ("Reads memory at an address.", "address", "*(address + base)"),
    "store_global_intel": ("Writes memory at an address.", "value address", "*(address + base) = value"),
    "match_any_nv": ("The mask of the subgroup's invocations that hold the same value.", "value"),
    "load_tex_pan": ("Reads a texel of an image, without a sampler.", "coordinates image"),
    "lea_tex_pan": ("The address of a texel, and how to convert its format.", "coordinates image"),
    "load_scalar_arg_amd": (
        "Reads an argument that the hardware put in scalar registers.",
        "",
        "scalar_arguments[base]",
    ),
    "load_vector_arg_amd": (
        "Reads an argument that the hardware put in vector registers.",
        "",
        "vector_arguments[base]",
    ),
    "load_smem_amd": ("Reads memory through the scalar cache.", "address offset", "*(address + offset)"),
    "load_buffer_amd": (
        "Reads through a buffer descriptor.",
        "descriptor vector_offset scalar_offset index",
        "descriptor[index][base + vector_offset + scalar_offset]",
    ),
    "store_buffer_amd": (
        "Writes through a buffer descriptor.",
        "value descriptor vector_offset scalar_offset index",
        "descriptor[index][base + vector_offset + scalar_offset] = value",
    ),
    "export_amd": (
        "Sends a position, parameter or colour to the fixed-function hardware.",
        "value",
        "exports[target] = value",
    ),
    "sendmsg_amd": (
        "Sends the message `base` to the hardware that schedules waves.",
        "payload",
        "send(base, payload)",
    ),
    "mbcnt_amd": (
        "Counts a mask's bits below this invocation's, and adds.",
        "mask addend",
        "popcount(mask & (2^this - 1)) + addend",
    ),
    "is_subgroup_invocation_lt_amd": (
        "Whether this invocation is among the first ones of its subgroup.",
        "count",
        "invocation < count",
    ),
    "load_tlb_color_brcm": (
        "Reads a colour from the tile buffer.",
        "render_target",
        "tile_buffer[render_target]",
    ),
    "load_texture_scale": (
        "The factors that normalise a rectangle texture's coordinates.",
        "sampler",
        "1 / size(textures[sampler])",
    ),
    "trace_ray": ("Traces a ray, running the hit or miss shaders that it meets.",),
}

_SYSTEM_VALUES = {
    "abort_buffer_address": "the address of the buffer that takes the message of `abort`",
    "abort_buffer_size": "the size of the buffer that takes the message of `abort`",
    "clip_z_coeff": "how far to move z towards w: 0 if clipping is from 0 to 1, and 0.5 if from -1 to 1",
    "coverage_mask_intel": "the samples that the primitive covers, as the hardware gives them",
    "frag_shading_rate_intel": "the width and height of the fragment, in pixels",
    "ps_iter_mask_amd": "the pattern of samples that one invocation shades",
    "frag_coord": "the fragment's window position, depth and 1/w",
    "frag_coord_xy": "the fragment's window position",
    "frag_coord_zw": "the fragment's depth or 1/w, as `component` says",
    "frag_coord_zw_pan": "the fragment's depth or 1/w, as `component` says",
    "pixel_coord": "the pixel's position in whole numbers",
    "point_coord": "the fragment's position inside a point",
    "front_face": "whether the primitive faces the viewer",
    "helper_invocation": "whether the invocation began as a helper for derivatives",
    "sample_id": "the index of the sample being shaded",
    "sample_pos": "the sample's position inside its pixel",
    "sample_mask_in": "the samples that the primitive covers",
    "vertex_id": "the vertex's index, the base vertex included",
    "vertex_id_zero_base": "the vertex's index, without the base vertex",
    "first_vertex": "the index of the draw's first vertex",
    "base_vertex": "the number that an indexed draw adds to each index",
    "instance_id": "the instance's index in the draw",
    "base_instance": "the index of the draw's first instance",
    "draw_id": "the draw's index in a multi-draw",
    "primitive_id": "the primitive's index in the draw",
    "invocation_id": "which run this is for the same primitive or patch",
    "tess_coord": "the vertex's position in the tessellated patch",
    "view_index": "the view being rendered",
    "viewport_scale": "the factors of the viewport transform",
    "viewport_offset": "the translation of the viewport transform",
    "local_invocation_id": "the invocation's position in its workgroup",
    "local_invocation_index": "the invocation's position in its workgroup, as one number",
    "global_invocation_id": "the invocation's position in the whole dispatch",
    "workgroup_id": "the workgroup's position in the dispatch",
    "work_group_id": "the workgroup's position in the dispatch",
    "num_workgroups": "the size of the dispatch, in workgroups",
    "workgroup_size": "the size of a workgroup",
    "subgroup_invocation": "the invocation's index in its subgroup",
    "subgroup_size": "the number of invocations in a subgroup",
    "subgroup_id": "the subgroup's index in its workgroup",
}

_SINGLES = _VARIABLES | _INPUTS_AND_OUTPUTS | _MEMORY | _FRAGMENTS | _SUBGROUPS | _VENDORS

_ATOMIC_PLACES = {
    "deref": ("what a deref points at", "deref"),
    "ssbo": ("a storage buffer", "buffer offset"),
    "shared": ("shared memory", "offset"),
    "global": ("memory at an address", "address"),
    "image": ("a texel", "image coordinates sample"),
}
_IMAGE_HANDLES = {"image": "its index", "image_deref": "a deref", "bindless_image": "a handle"}
_IMAGE_OPERATIONS = {
    "load": ("Reads a texel of an image", "image coordinates sample lod", "image[coordinates]"),
    "sparse_load": (
        "Reads a texel, and whether it is in memory, of an image",
        "image coordinates sample lod",
        "",
    ),
    "store": (
        "Writes a texel of an image",
        "image coordinates sample value lod",
        "image[coordinates] = value",
    ),
    "size": ("The size in texels of an image", "image lod", ""),
    "samples": ("The number of samples in each texel of an image", "image", ""),
}


def describe_intrinsic(name: str) -> IntrinsicText | None:
    if name in _SINGLES:
        return IntrinsicText(*_SINGLES[name])
    if name.startswith("load_") and (value := _SYSTEM_VALUES.get(name.removeprefix("load_"))):
        return IntrinsicText(f"A system value: {value}.")
    if derivative := describe_opcode(f"f{name}") if name.startswith("dd") else None:
        return IntrinsicText(derivative, "a", f"da/d{name[2]}")
    if match := re.fullmatch(
        r"(?:bindless_)?(deref|ssbo|shared|global|image)(?:_deref)?_atomic(?:_(\w+))?", name
    ):
        return _atomic(*match.groups())
    for handle, given_by in _IMAGE_HANDLES.items():
        if name.startswith(handle) and (operation := _IMAGE_OPERATIONS.get(name.removeprefix(f"{handle}_"))):
            return IntrinsicText(f"{operation[0]} that is given by {given_by}.", *operation[1:])
    return None


def _atomic(place: str, operation: str | None) -> IntrinsicText:
    where, sources = _ATOMIC_PLACES[place]
    if operation and "swap" in operation:
        text = f"Atomically replaces a value in {where} if it is the expected one. Gives the old value."
        return IntrinsicText(
            text, f"{sources} expected value", "old = memory; if (old == expected) memory = value"
        )
    text = f"Atomically updates {where}. Gives the old value."
    return IntrinsicText(
        text, f"{sources} value", f"old = memory; memory = {operation or 'atomic_op'}(old, value)"
    )
