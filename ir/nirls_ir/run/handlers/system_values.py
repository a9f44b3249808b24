"""System values. Those that follow from others are computed, so that a lowering gives the same numbers."""

from math import prod

from nirls_ir.constants import float_bits
from nirls_ir.model import shader
from nirls_ir.model.instrs import Intrinsic
from nirls_ir.opinfo import traits
from nirls_ir.run.execution import DISCARD, Execution, Unmodelled
from nirls_ir.run.handlers.textures import Field
from nirls_ir.run.inputs import SUBGROUP
from nirls_ir.run.layout import STRICT_INTERPOLATION
from nirls_ir.run.places import CHANNEL, Port, spell
from nirls_ir.run.terms import FLOAT_KINDS, Term, Vector, place_of

_RENAMED = {
    "work_group_id": "workgroup_id",
    "num_work_groups": "num_workgroups",
    "local_group_size": "workgroup_size",
    "vertices_in": "patch_vertices_in",
    "tess_coord_xy": "tess_coord",
}
_ZEROS = ("base_global_invocation_id", "base_workgroup_id")
_OF_FRAG_COORD = {"frag_coord_z": 2, "frag_coord_w": 3}
_MASKS = ("subgroup_eq_mask", "subgroup_lt_mask", "subgroup_le_mask")
_BOOLEANS = ("front_face", "helper_invocation")


def system_value(run: Execution, name: str, channel: int, bit_size: int) -> Term:
    name = _RENAMED.get(name, name)
    key, earlier_reads = _key(run, name, channel), len(run.reads)
    is_set = name in run.set_names or spell(key) in run.set_names
    if not is_set and (term := _derived(run, name, channel)):
        run.rename_reads(earlier_reads, key if len(run.reads) > earlier_reads else (), term)
    else:
        term = _input(run, name, channel, bit_size)
    if term.kind in FLOAT_KINDS and term.bit_size != bit_size:
        return run.terms.alu(f"f2f{bit_size}", term)
    return run.terms.resized(term, bit_size)


def _key(run: Execution, name: str, channel: int) -> tuple[str | int, ...]:
    info = run.shader.opinfo.intrinsic(f"load_{name}")
    return (name,) if info and info.dest_components == 1 else (name, CHANNEL, channel)


def _input(run: Execution, name: str, channel: int, bit_size: int = 32) -> Term:
    key, value = _key(run, name, channel), traits.system_value(name)
    port = Port("system", name, value.is_per_invocation)
    if name in _BOOLEANS:
        return run.input(port, key, 1)
    if value.is_index:
        return run.input(port, key, 32, "index")
    return run.input(port, key, bit_size, "fraction" if value.is_fraction and bit_size >= 16 else None)


def _derived(run: Execution, name: str, channel: int) -> Term | None:
    terms = run.terms

    def other(name: str, channel: int = channel) -> Term:
        return system_value(run, name, channel, 32)

    def at_least_one(name: str) -> Term:
        return terms.offset(_input(run, name, channel), 1)

    def below(limit: int) -> Term:
        return terms.alu("umod", _input(run, name, 0), terms.const(limit))

    def declared(field: str) -> int:
        text = run.header.get(field, "")
        return int(text) if text.isdecimal() else 0

    match name:
        case _ if name in _ZEROS:
            return terms.const(0)
        case _ if name in _OF_FRAG_COORD:
            return other("frag_coord", _OF_FRAG_COORD[name])
        case "frag_coord" if channel < 2:
            centre = 0.0 if run.header.get("pixel_center_integer") == "true" else 0.5
            return terms.alu(
                "fadd", terms.alu("u2f32", other("pixel_coord")), terms.const(float_bits(centre, 32))
            )
        case "pixel_coord":
            in_quad = terms.alu(
                "iand", terms.alu("ushr", terms.invocation, terms.const(channel)), terms.const(1)
            )
            return terms.alu("iadd", _input(run, "quad_origin", channel), in_quad)
        case "vertex_id_zero_base":
            return terms.alu("isub", other("vertex_id"), other("first_vertex"))
        case "instance_index":
            return terms.alu("iadd", other("instance_id"), other("base_instance"))
        case "workgroup_size":
            sizes = workgroup_size(run)
            return terms.const(sizes[channel]) if sizes else at_least_one(name)
        case "num_workgroups":
            return terms.alu("iadd", other("workgroup_id"), at_least_one("workgroups_left_size"))
        case "local_invocation_index":
            total = terms.alu("imul", other("workgroup_size", 0), other("workgroup_size", 1))
            total = terms.alu("imul", total, other("workgroup_size", 2))
            return terms.alu("umod", terms.alu("iadd", _input(run, "quad_start", 0), terms.invocation), total)
        case "local_invocation_id":
            index = other("local_invocation_index", 0)
            for axis in range(channel):
                index = terms.alu("udiv", index, other("workgroup_size", axis))
            return terms.alu("umod", index, other("workgroup_size"))
        case "global_invocation_id" | "global_invocation_id_zero_base":
            start = terms.alu("imul", other("workgroup_id"), other("workgroup_size"))
            return terms.alu("iadd", start, other("local_invocation_id"))
        case "subgroup_invocation":
            run.invocations = SUBGROUP
            return terms.invocation
        case _ if name in _MASKS:
            run.invocations, own = SUBGROUP, terms.alu("ishl", terms.const(1), terms.invocation)
            lower = terms.offset(own, -1)
            if channel:
                return terms.const(0)
            return (own, lower, terms.alu("ior", lower, own))[_MASKS.index(name)]
        case "front_face_fsign":
            signs = (terms.const(float_bits(sign, 32)) for sign in (1.0, -1.0))
            return terms.select(system_value(run, "front_face", 0, 1), *signs)
        case "subgroup_size":
            size = terms.alu("ishl", terms.const(SUBGROUP), below(5))
            run.forbid(terms.alu("ult", size, terms.const(declared("min_subgroup_size"))))
            run.forbid(terms.alu("ult", terms.const(declared("max_subgroup_size") or 128), size))
            return size
        case "num_subgroups" if sizes := workgroup_size(run):
            size = other("subgroup_size", 0)
            return terms.alu("udiv", terms.offset(size, prod(sizes) - 1), size)
        case "subgroup_id" if workgroup_size(run):
            return terms.alu("umod", _input(run, name, 0), other("num_subgroups", 0))
        case "invocation_id":
            return below(declared("tcs_vertices_out") or declared("invocations") or 32)
        case "patch_vertices_in":
            return terms.offset(below(32), 1)
        case "sample_id" | "view_index":
            return below(16)
    return None


def workgroup_size(run: Execution) -> list[int]:
    return shader.workgroup_size(run.header)


def load_system_value(run: Execution, instr: Intrinsic) -> Vector:
    if instr.srcs or instr.indices or not (instr.dest and instr.info and (name := instr.info.system_value)):
        raise Unmodelled
    return tuple(system_value(run, name, at, instr.dest.bit_size) for at in range(instr.dest.num_components))


def is_helper_invocation(run: Execution, _: Intrinsic) -> Vector:
    return (run.terms.either(run.flag(DISCARD), system_value(run, "helper_invocation", 0, 1)),)


def barycentrics(run: Execution, where: str, mode: str, operands: Vector = ()) -> Vector:
    """`where` is `pixel`, `centroid`, `sample`, `at_offset` or `at_sample`."""
    if where == "at_offset" and all(term.value == 0 for term in operands):
        where, operands = "pixel", ()
    elif where == "at_sample" and operands and _is_own_sample(operands[0]):
        where, operands = "sample", ()
    is_linear = "noperspective" in mode.lower() or mode == "3"
    name = f"barycentric_{where}{'_noperspective' * is_linear}"
    if not operands:
        weights = tuple(system_value(run, name, at, 32) for at in range(2))
        if STRICT_INTERPOLATION in run.layout.assumptions:  # so that they do not pass for the usual ones
            return tuple(run.terms.make("opaque", 32, (weight,)) for weight in weights)
        return weights
    kind = "float" if where == "at_offset" else "int"
    coordinates = [(f"offset{at}", term, kind) for at, term in enumerate(operands)]
    field = Field(run, Port("system", name, True), coordinates, "float")
    return tuple(field.read((name, CHANNEL, at)) for at in range(2))


def _is_own_sample(term: Term) -> bool:
    place = place_of(term.args[0]) if term.op == "umod" else None
    return place is not None and place.port.name == "sample_id"


def load_barycentric(where: str, run: Execution, instr: Intrinsic) -> Vector:
    mode = instr.indices.text("interp_mode") or ""
    return barycentrics(run, where, mode, run.read(instr.srcs[0]) if instr.srcs else ())
