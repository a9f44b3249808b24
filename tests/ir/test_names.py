"""Names as Mesa's passes and front ends make them, and ir3's notes."""

import pytest

from ir.marked import check, findings_of
from nirls_ir.syntax.lines import read_line
from nirls_ir.text.document import Document


@pytest.mark.parametrize(
    "name", ["(a[0])", "(m[1][*])", "((m[1][*])[2])", "(null)", "(null)_x", "(my var[3])"]
)
@pytest.mark.parametrize("location", ["", " (0, 0, 0)"])
def test_a_split_array_is_declared_and_used_under_one_name(name, location):
    declaration = read_line(f"decl_var uniform INTERP_MODE_NONE none vec4 {name}{location}")
    use = read_line(f"32 %0 = deref_var &{name} (uniform vec4)")
    assert (declaration.defines, declaration.node.type, use.uses) == (f"&{name}", "vec4", (f"&{name}",))


@pytest.mark.parametrize(
    "name", ["S", "type.$Globals", "#anon_struct", "Array<float, 4>", "struct Light", "vec3#1"]
)
def test_struct_declarations_are_part_of_the_dump(name):
    members = f"   {name}[2] $all;\n   vec4 (null);\n   float 0;\n   coopmat<float, 16, A> @c;\n"
    body = f"32 %0 = deref_var &v (ubo {name})\n32 %1 = deref_struct &%0->x (ubo float)\n"
    text = f"shader: MESA_SHADER_COMPUTE\nstruct {name} {{\n{members}}}\nimpl main {{\nblock b0:\n{body}block b1:\n}}\n"  # noqa: E501
    (dump,) = Document(text).dumps
    assert (len(dump.shader.lines), findings_of(text)) == (text.count("\n"), [])


@pytest.mark.parametrize("name", ["my func", "operator new[]", "mix(float, int)", "Vec<f32, 3>::len"])
@pytest.mark.parametrize(
    ("parameters", "arguments"), [("", ""), ("32", "%0"), ("32 a b, 32 c", "a b %0, c %0")]
)
def test_a_function_may_have_spaces_in_its_name(name, parameters, arguments):
    def shader(arguments):
        callee = f"decl_function {name} ({parameters})\nimpl {name} {{\nblock b0:\nblock b1:\n}}\n"
        main = f"impl main {{\nblock b0:\n32 %0 = undefined\ncall {name} {arguments}\nblock b1:\n}}\n"
        return f"shader: MESA_SHADER_KERNEL\n{callee}decl_function main ()\n{main}"

    (dump,) = Document(shader(arguments)).dumps
    assert [function.name for function in dump.shader.functions] == [name, "main"]
    assert findings_of(shader(arguments)) == []
    ((*_, diagnostic),) = findings_of(shader("%0, %0, %0"))
    assert diagnostic.message.startswith(f"`{name}` takes")


def test_ir3s_reason_for_failing_leaves_the_line_checked():
    check("""
        32 %0 = @load_view_index Unhandled intrinsic type: load_view_index
        32 %1 = frem %0, %0 // exact Unhandled ALU op: frem
        32x4 %2 = (float32)tex %0 (coord), 0 (texture), 1D Unhandled NIR tex type: 3
        @demote failed assert: ctx->so->type == MESA_SHADER_FRAGMENT
        32 %3 = fneg %0.y ALU op should have been lowered: fneg
                     ^^^^ swizzle-range
    """)
