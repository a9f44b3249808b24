"""Prints instructions as Mesa does, in the style of the dump around them."""

from nirls_ir.constants import as_signed, float_text, inline_text, padded_hex
from nirls_ir.memo import Memo
from nirls_ir.model import instrs as ir
from nirls_ir.model.control_flow import If
from nirls_ir.model.defs import Def, Element, Register, Src, Swizzle, identity_swizzle
from nirls_ir.model.shader import Function
from nirls_ir.syntax.spelling import index_text, swizzle_text

_PRESERVED = ("sz", "inf", "nan")
_FLAGS = ("sat", "nsw", "nuw")


def print_instr(instr: ir.Instr | If) -> str:
    """One line, without indentation."""
    assert instr.block, "the instruction was removed"
    printer = Printer(instr.block.function)
    return f"if {printer.src(instr.condition)}" if isinstance(instr, If) else printer.instr(instr).lstrip()


class Printer:
    def __init__(self, function: Function) -> None:
        self.style = function.style
        self._sizes = Memo(self._size)

    def instr(self, instr: ir.Instr) -> str:
        if isinstance(instr, ir.DeclReg):
            length = instr.dest.num_array_elems
            return f"decl_reg {self.definition(instr.dest)}{f'[{length}]' if length else ''}"
        if write := instr.reg_write:
            mask = swizzle_text(write.write_mask, write.register.num_components) if write.write_mask else ""
            return f"{write.register.name}{self._element(write.element)}{mask} = {self.operation(instr)}"
        if dest := instr.dest:
            debug_name = f".{dest.debug_name}" if dest.debug_name else ""
            return f"{self.definition(dest, self.style.def_width)}{debug_name} = {self.operation(instr)}"
        return self.style.no_dest_padding + self.operation(instr)

    def definition(self, ssa: Def, width: int = 0) -> str:
        """Its size and name, padded to `width`."""
        size = self._sizes[ssa.divergent, ssa.bit_size, ssa.num_components]
        return size + (ssa.name.rjust(width - len(size)) if width else ssa.name)

    def _size(self, key: tuple[bool | None, int, int]) -> str:
        divergent, bit_size, num_components = key
        mark = "" if divergent is None else "div " if divergent else "con "
        if self.style.is_old_dialect:
            return f"vec{num_components} {bit_size:{1 if self.style.predates_mesa_22 else 2}} {mark}"
        return f"{mark}{bit_size}{f'x{num_components}' if num_components > 1 else ''} "

    def operation(self, instr: ir.Instr) -> str:
        """What follows the `=`."""
        match instr:
            case ir.Alu():
                return self._alu(instr)
            case ir.LoadConst():
                return self._load_const(instr)
            case ir.Intrinsic():
                return self._intrinsic(instr)
            case ir.Tex():
                return self._tex(instr)
            case ir.Deref():
                return self._deref(instr)
            case ir.Phi():
                pairs = zip(instr.preds, instr.srcs, strict=True)
                return f"phi {', '.join(f'{pred.name}: {self.src(src)}' for pred, src in pairs)}".rstrip()
            case ir.Call(is_indirect=True):
                address, *arguments = instr.srcs
                return f"{instr.op} {instr.callee} (indirect {self.src(address)}) {self._srcs(arguments)}"
            case ir.Call():
                return f"{instr.op} {instr.callee} {self._srcs(instr.srcs)}".rstrip()
            case ir.Jump(targets=[if_true, if_false]):
                return f"goto {if_true.name} if {self._srcs(instr.srcs)} else {if_false.name}"
            case ir.Jump(targets=[target]):
                return f"goto {target.name}"
            case ir.ParallelCopy():
                return "; ".join(map(self._copy, instr.copies))
        return f"{instr.op} {self._srcs(instr.srcs)}".rstrip()

    # ---- Sources

    def src(self, src: Src, base_type: str = "uint", spell_swizzle: bool = False) -> str:
        """`base_type` is the one in which it is read, for the constant that is shown beside it."""
        ssa, swizzle = src.ssa, src.swizzle
        text = f"{ssa.name}.{ssa.debug_name}" if ssa.debug_name else ssa.name
        if src.element:
            text += self._element(src.element)
        if src.inline:
            text += f" ({', '.join(src.inline)})"
        elif ssa.parent and ssa.parent.values and self.style.prints_inline_constants:
            text += (
                f" ({', '.join(inline_text(each, ssa.bit_size, base_type) for each in ssa.parent.values)})"
            )
        if swizzle:
            text += _swizzles[swizzle, ssa.num_components, spell_swizzle]
        if src.absolute:
            text = f"abs({text})"
        return f"-{text}" if src.negate else text

    def _srcs(self, srcs: list[Src]) -> str:
        return ", ".join(map(self.src, srcs))

    def _element(self, element: Element | None) -> str:
        if element is None:
            return ""
        return f"[{element.base_offset}{f' + {element.indirect.ssa.name}' if element.indirect else ''}]"

    # ---- Each kind of instruction

    def _alu(self, alu: ir.Alu) -> str:
        mask = (alu.reg_write and alu.reg_write.write_mask) or ()
        # Under such a mask, a source without a swizzle would be read at the mask's channels.
        spell_swizzles = bool(mask) and mask != tuple(range(len(mask))) and alu.info.is_per_channel
        shown = [src.channel(0) for src in alu.srcs] if "pair" in alu.flags else alu.srcs
        types, texts = alu.info.input_types, []
        for nth, src in enumerate(shown):
            texts.append(self.src(src, types[nth].base, spell_swizzles))
        srcs = ", ".join(texts)
        flags = "".join([f".{flag}" for flag in _FLAGS if flag in alu.flags]) if alu.flags else ""
        if alu.fp_math_ctrl and self.style.prints_float_controls:
            return f"{alu.op}{flags} {srcs} // {_float_controls(alu.fp_math_ctrl)}"
        return f"{alu.op}{'!' if alu.fp_math_ctrl else ''}{flags} {srcs}"

    def _load_const(self, constant: ir.LoadConst) -> str:
        bit_size, values, is_old = constant.dest.bit_size, constant.values, self.style.is_old_dialect
        columns = [[padded_hex(value, bit_size) for value in values]]
        types = {"float"} if is_old else _types_read_as(constant.dest)
        may_be_float = not types and not set(values) <= {0, (1 << bit_size) - 1}  # those may be booleans
        if bit_size > 8 and ("float" in types or may_be_float):
            columns.append([float_text(value, bit_size) for value in values])
        if bit_size > 1 and "float" not in types:
            if any(as_signed(value, bit_size) < 0 for value in values):
                columns.append([f"{as_signed(value, bit_size):+d}" for value in values])
            if max(values) >= 10:
                columns.append(list(map(str, values)))
        if columns[1:] and self.style.predates_mesa_22:
            columns = [[f"{word} /* {number} */" for word, number in zip(*columns, strict=True)]]
        return f"load_const ({(') = (' if values[1:] else ' = ').join(map(', '.join, columns))})"

    def _intrinsic(self, intrinsic: ir.Intrinsic) -> str:
        indices = [index_text(name, text) for name, text in intrinsic.printed_indices]
        srcs = f" ({self._srcs(intrinsic.srcs)})"
        if intrinsic.positional:
            comments = "".join(f" /* {index} */" for index in indices)
            return f"intrinsic {intrinsic.op}{srcs} ({', '.join(map(str, intrinsic.positional))}){comments}"
        listed = f" ({', '.join(indices)})"
        if self.style.is_old_dialect:
            return f"intrinsic {intrinsic.op}{srcs}{listed}"
        return f"@{intrinsic.op}{srcs * bool(intrinsic.srcs)}{listed * bool(indices)}"

    def _tex(self, tex: ir.Tex) -> str:
        operands = [f"{self.src(src)} ({kind})" for src, kind in zip(tex.srcs, tex.src_types, strict=True)]
        operands += [f"{text} ({name})" if name else text for name, text in tex.fields]
        return f"{f'({tex.dest_type})' if tex.dest_type else ''}{tex.op} {', '.join(operands)}"

    def _deref(self, deref: ir.Deref) -> str:
        precision = f"{deref.precision} " if deref.precision else ""
        pointee = f"({'|'.join(deref.modes)} {precision}{deref.type_name}){'  (in bounds)' * deref.in_bounds}"
        if deref.var:
            return f"deref_var &{deref.var.name} {pointee}"
        parent = self.src(deref.srcs[0])
        if deref.deref_type == "cast":
            indices = ", ".join([f"{name}={value}" for name, value in deref.printed_indices])
            return f"deref_cast ({deref.type_name} *){parent} {pointee}{f'  ({indices})' * bool(indices)}"
        link = (
            f"{parent}->{deref.member}"
            if deref.deref_type == "struct"
            else f"(*{parent})[{self.index(deref)}]"
        )
        chain = self.deref_chain(deref)
        comment = f" /* &{chain} */" if self.style.is_old_dialect else f"  // &{chain}"
        return f"{deref.op} &{link} {pointee}{comment}"

    def index(self, deref: ir.Deref) -> str:
        """An array's. A constant is printed as a number, without its name."""
        if deref.index is None:
            return "*"
        constant = deref.index.constant
        return str(as_signed(constant[0], deref.index.bit_size)) if constant else self.src(deref.index)

    def deref_chain(self, deref: ir.Deref) -> str:
        """From the variable or the cast down: `lights[%3].colour`."""
        links = [deref]
        while links[-1].deref_type != "cast" and (parent := links[-1].parent) and parent not in links:
            links.append(parent)
        root = links[-1]
        if root.var:
            text = root.var.name
        elif root.deref_type == "cast":
            text = f"({root.type_name} *){self.src(root.srcs[0])}"
        else:  # its parent is out of sight
            text = self.src(root.srcs[0])
            links.append(root)
        is_pointer = root.var is None
        for link in reversed(links[:-1]):
            if link.deref_type == "struct":
                text = f"({text})->{link.member}" if is_pointer else f"{text}.{link.member}"
            else:
                text = f"{f'(*{text})' if is_pointer else text}[{self.index(link)}]"
            is_pointer = False
        return text

    def _copy(self, copy: ir.Copy) -> str:
        if isinstance(copy.dest, Src):
            dest = f"*{self.src(copy.dest)}"
        else:
            dest = copy.dest.name if isinstance(copy.dest, Register) else self.definition(copy.dest)
        return f"{dest} = {'*' * copy.src_is_reg}{self.src(copy.src)}"


def _swizzle(key: tuple[Swizzle, int, bool]) -> str:
    swizzle, num_components, always = key
    return (
        swizzle_text(swizzle, num_components) if always or swizzle != identity_swizzle(num_components) else ""
    )


_swizzles = Memo(_swizzle, 10_000)


def _float_controls(controls: frozenset[str]) -> str:
    preserved = ",".join([each for each in _PRESERVED if each in controls])
    return ", ".join([*sorted(controls.difference(_PRESERVED)), *[f"preserve:{preserved}"] * bool(preserved)])


def _types_read_as(ssa: Def) -> set[str]:
    """By the opcodes that compute with it. Moves and selections only pass it on."""
    return {
        kind.base
        for use in ssa.uses
        if isinstance(user := use.parent, ir.Alu) and not user.is_copy
        if "selection" not in user.info.properties
        for src, kind in zip(user.srcs, user.info.input_types, strict=True)
        if src is use
    }
