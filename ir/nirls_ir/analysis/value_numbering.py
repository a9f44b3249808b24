"""Numbers instructions by what they compute, so that they can be recognised under other names."""

from collections.abc import Hashable, Mapping

from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Element, Src
from nirls_ir.text.normal_form import variable_stem


def operation(instr: ir.Instr) -> Hashable:
    """All that an instruction says, but which values, registers and blocks it names."""
    write = instr.reg_write and (instr.reg_write.write_mask, _element(instr.reg_write.element))
    said = [_attributes(instr), write]
    for src in instr.srcs:
        is_whole = src.swizzle and len(src.swizzle) == src.ssa.num_components
        said += src.swizzle, src.negate, src.absolute, is_whole, src.element and _element(src.element)
    return tuple(said)


def operands(instr: ir.Instr | If) -> list[Src]:
    """Its sources, but for a deref's constant index, which counts to the operation."""
    if type(instr) is ir.Deref and instr.index and instr.index.constant:
        return instr.srcs[:1]
    return instr.all_srcs


def value_numbers(operations: Mapping[ir.Instr | If, Hashable]) -> dict[ir.Instr | If, int]:
    """A hash of all that goes into each, given in order. What comes round a loop is left out."""
    numbers: dict[ir.Instr | If, int] = {}
    for instr, each in operations.items():
        number = hash(each)
        for src in operands(instr):
            number = hash((number, src.ssa.parent and numbers.get(src.ssa.parent)))
        numbers[instr] = number
    return numbers


def _attributes(instr: ir.Instr) -> Hashable:
    """`Instr.attributes`, with nothing that belongs to one dump, such as a block or a variable."""
    match instr:
        case ir.Alu():  # the commonest
            pass
        case ir.Deref(dest=dest, index=index):
            place = instr.var and variable_stem(instr.var.name), instr.member, index and index.constant
            pointee = instr.modes, instr.type_name, instr.precision, instr.in_bounds, instr.printed_indices
            return instr.op, dest.bit_size, dest.num_components, place, pointee
        case ir.Phi(dest=dest):
            return instr.op, dest.bit_size, dest.num_components
        case ir.ParallelCopy():
            sizes = tuple([(each.bit_size, each.num_components) for each in instr.defs])
            return sizes, tuple([(isinstance(each.dest, Src), each.src_is_reg) for each in instr.copies])
        case ir.DeclReg():
            return instr.attributes, instr.dest.num_array_elems
    return instr.attributes


def _element(element: Element | None) -> Hashable:
    return element and (element.base_offset, element.indirect is not None)
