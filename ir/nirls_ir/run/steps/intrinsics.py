"""Finds the step for an intrinsic, and has those that steer the invocation itself."""

from collections.abc import Callable

from nirls_ir.run.channels import UNKNOWN, Missing, mask
from nirls_ir.run.invocation import (
    Cell,
    Ending,
    Invocation,
    Pointer,
    Region,
    Role,
    Step,
    Stop,
    Values,
    Vector,
)
from nirls_ir.run.layouts import channel_paths
from nirls_ir.run.scope import Scope, Unmodelled
from nirls_ir.run.steps import buffers, images, registers, slots, variables
from nirls_ir.run.steps.atomics import atomic_step
from nirls_ir.run.steps.textures import derivative_step
from nirls_ir.syntax import nodes as n

Builder = Callable[[Scope, int, n.Intrinsic], Step]

_IMAGES = ("image", "image_deref", "bindless_image")
_ATOMIC_PLACES = ("deref", *_IMAGES, *buffers.SPACES)
# One invocation cannot tell whether these happened.
_ORDERING = ("barrier", "invocation_interlock", "set_vertex_and_primitive_count", "set_vertex_count", "nop")
_WRITING = ("store", "atomic", "copy", "memcpy", "write")


def _discard(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    condition = scope.readers(node, 1)[0] if node.op.endswith("_if") else lambda _: (1,)

    def step(run: Invocation, values: Values) -> Vector:
        truth = condition(values)[0]
        if type(truth) is not int:
            raise Stop.lacking(truth, "the condition")
        if truth:
            if not run.is_discarded:
                run.count(("discard",), row)
            run.is_discarded = True
            if not node.op.startswith("demote"):
                raise Stop(Ending.DISCARDED)
        return ()

    return step


def _emit(_scope: Scope, row: int, node: n.Intrinsic) -> Step:
    stream = f"stream{node.number('stream_id') or 0}"

    def step(run: Invocation, _: Values) -> Vector:
        if node.op.startswith("emit"):
            run.emit_outputs((stream, run.count((stream, "vertices"), row)))
        elif not run.times(cut := (stream, "end_primitive_after", run.times((stream, "vertices")))):
            run.count(cut, row)
        return ()

    return step


def _load_param(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    position, (bit_size, num_components, _) = node.number("param_idx") or 0, scope.result_shape(node)

    def step(run: Invocation, _: Values) -> Vector:
        argument = run.arguments[position] if 0 <= position < len(run.arguments) else ()
        fits = len(argument) == num_components and not any(
            type(word) is int and word > mask(bit_size) for word in argument
        )
        return argument if fits else (UNKNOWN,) * num_components

    return step


def _derivative(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    return derivative_step(scope, node.op[2], node.sources[0], _sole_source_like_result(scope, node))


def _identity(scope: Scope, _row: int, node: n.Intrinsic) -> Step:
    read = _sole_source_like_result(scope, node)
    return lambda _, values: read(values)


def _sole_source_like_result(scope: Scope, node: n.Intrinsic) -> Callable[[Values], Vector]:
    (read,) = scope.readers(node, 1)
    if (
        scope.shape(node.sources[0].name).bit_size,
        scope.num_components(node.sources[0]),
    ) != scope.result_shape(node)[:2]:
        raise Unmodelled("has a source of another size than its result")
    return read


def _each(names: str, builder: Builder) -> dict[str, Builder]:
    return dict.fromkeys(names.split(), builder)


_BUILDERS: dict[str, Builder] = {
    "load_deref": variables.load_deref,
    "store_deref": variables.store_deref,
    "copy_deref": variables.copy_deref,
    **{
        f"interp_deref_at_{place}": variables.interpolate_deref
        for place in ("centroid", "sample", "offset", "vertex")
    },
    "deref_texture_src": _identity,
    "load_param": _load_param,
    "decl_reg": registers.decl_reg,
    **_each("load_reg load_reg_indirect", registers.load_reg),
    **_each("store_reg store_reg_indirect", registers.store_reg),
    **_each("load_input load_interpolated_input load_input_vertex load_uniform load_output", slots.load_slot),
    **{
        f"load_per_{unit}_{side}": slots.load_slot
        for unit in ("vertex", "primitive")
        for side in ("input", "output")
    },
    **{
        f"store_{unit}output": slots.store_slot for unit in ("", "per_vertex_", "per_primitive_", "per_view_")
    },
    **_each("load_barycentric_at_sample load_barycentric_at_offset", slots.load_barycentric_at),
    **_each(
        "load_texture_scale load_texture_rect_scaling load_sample_pos_from_id", slots.load_numbered_value
    ),
    **{f"load_{space}": buffers.load_buffer for space in buffers.SPACES},
    **{f"store_{space}": buffers.store_buffer for space in buffers.SPACES},
    **_each("vulkan_resource_index vulkan_resource_reindex load_vulkan_descriptor", buffers.resource_index),
    **{f"{image}_load": images.load_image for image in _IMAGES},
    **{f"{image}_store": images.store_image for image in _IMAGES},
    **{f"{image}_{query}": images.query_resource for image in _IMAGES for query in ("size", "samples")},
    **_each("get_ssbo_size get_ubo_size get_buffer_size deref_buffer_array_length", images.query_resource),
    **_each("discard discard_if terminate terminate_if demote demote_if", _discard),
    **_each("emit_vertex emit_vertex_with_counter end_primitive end_primitive_with_counter", _emit),
    **{f"dd{axis}{variant}": _derivative for axis in "xy" for variant in ("", "_fine", "_coarse")},
}


def intrinsic_step(scope: Scope, row: int, node: n.Intrinsic) -> Step:
    if node.variables:
        raise Unmodelled("names its variable as Mesa did before 2018")
    if node.op in _BUILDERS:
        return _BUILDERS[node.op](scope, row, node)
    place, atomic, suffix = node.op.partition("_atomic")
    if (
        atomic
        and place in _ATOMIC_PLACES
        and not suffix.endswith(("_ir3", "_amd", "_agx", "_nv", "_pco", "_2x32"))
    ):
        return atomic_step(scope, row, node)
    if node.dest is None and any(word in node.op for word in _ORDERING):
        return lambda _run, _values: ()
    signature = scope.unit.opinfo.intrinsic(node.op)
    is_steady = node.op == "load_helper_invocation" or (signature and "can_reorder" in signature.flags)
    if is_steady and node.op.startswith("load_") and not node.sources:
        return slots.load_system_value(scope, row, node)
    raise Unmodelled("is not modelled")


def has_side_effects(scope: Scope, node: n.Intrinsic) -> bool:
    signature = scope.unit.opinfo.intrinsic(node.op)
    return signature is None or "can_eliminate" not in signature.flags


def opaque_step(scope: Scope, row: int, node: n.Intrinsic, result: Vector) -> Step:
    """Record an intrinsic whose effect is not modelled. Equal calls have equal effects."""
    readers = scope.readers(node, len(node.sources))
    sizes = [scope.shape(source.name).bit_size for source in node.sources]
    indices = " ".join(f"{key}={value}" for key, value in node.indices)
    region = Region((), Role.OPAQUE, scope.port("intrinsic", f"{node.op} {indices}".strip()))
    may_write = any(word in node.op for word in _WRITING)

    def step(run: Invocation, values: Values) -> Vector:
        vectors = [read(values) for read in readers]
        if any(isinstance(vector[0], Pointer) for vector in vectors):
            raise Stop.lacking(UNKNOWN, f"what `{node.op}` does to a variable")
        if may_write:
            run.distrust_memory()
        turn = run.opaque_calls
        run.opaque_calls += 1
        run.record((f"call{turn}", node.op), Cell(1, 1, "bool", row, region))
        for position, (vector, bit_size) in enumerate(zip(vectors, sizes, strict=True)):
            for path, channel in zip(channel_paths(len(vector)), vector, strict=True):
                known = channel if isinstance(channel, int | Missing) else UNKNOWN
                run.record(
                    (f"call{turn}", node.op, f"src{position}", *path),
                    Cell(known, bit_size, "int", row, region),
                )
        return result

    return step
