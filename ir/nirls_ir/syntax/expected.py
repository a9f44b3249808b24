"""Words for the terminals that the parser would have accepted."""

from functools import lru_cache

from nirls_ir.syntax.grammar import acceptable_terminals, parser

_WORDS = {
    "VALUE": "a value such as %3",
    "BLOCK": "a block such as b2",
    "SIZE": "a size such as 32x4",
    "OPCODE": "an opcode",
    "INTRINSIC": "an intrinsic's name",
    "TEXTURE_OP": "a texture operation",
    "RESULT_TYPE": "a type such as float32",
    "ROLE": "the source's role, such as (coord)",
    "INDEX": "an index such as base=0",
    "HEX": "the constant's bits, such as 0x3f800000",
    "CONSTANT_FORMAT": "a number",
    "CONSTANT_FORMATS": "numbers in parentheses",
    "NUMBER": "a number",
    "INTEGER": "a number",
    "VARIABLE": "a variable",
    "MEMBER": "a member",
    "MODES": "a mode such as uniform",
    "TYPE": "a type",
    "CAST": "a cast such as (vec4 *)",
    "FUNCTION": "a function's name",
    "INTERPOLATION": "an interpolation such as INTERP_MODE_NONE",
    "OLD_COMPONENTS": "a size such as vec4",
    "$END": "the end of the line",
}


@lru_cache(maxsize=256)
def describe_expected(stand_ins: tuple[str, ...]) -> str:
    terminals = acceptable_terminals(stand_ins)
    if not terminals:
        return "well-formed numbers and an SSA result"  # what the builders refuse
    words = [each for each in stand_ins if each not in (" ", "con", "div")]
    if words[:2] in (["%1", "="], ["ssa_1", "="]):
        return f"the result's size, such as {'32x4' if words[0] == '%1' else 'vec4 32'}, before its name"
    if "KEY" in terminals:
        return "an instruction, a block, a brace or a declaration"
    if "OPCODE" in terminals:
        return _WORDS["OPCODE"]
    spelt = {
        terminal.name: f"`{terminal.pattern.value}`"
        for terminal in parser().terminals
        if terminal.pattern.type == "str" and terminal.name not in ("ABS", "EXACT", "LSQB")
    }
    choices = [*dict.fromkeys(words for name, words in (spelt | _WORDS).items() if name in terminals)]
    if len(choices) < 2:
        return choices[0] if choices else "`[`"
    return f"{', '.join(choices[:-1])} or {choices[-1]}"
