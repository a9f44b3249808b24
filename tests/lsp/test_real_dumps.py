"""Mesa's own output, where a copy of it lies beside the project."""

import pytest

from nirls_ir.model.reader import read_shader
from nirls_ir.model.renumbering import renumber
from nirls_ir.text.document import Document
from nirls_ir.text.formatting import format_shader
from nirls_ir.validate.driver import validate
from nirls_passes.catalogue import PASSES
from nirls_passes.driver import lower


def shaders(folder, step):
    for path in sorted(each for each in folder.rglob("*") if each.is_file())[::step]:
        yield from (dump.shader for dump in Document(path.read_text(errors="replace")).dumps)


@pytest.mark.parametrize(("folder", "step"), [("shaders", 12), ("drivers", 8), ("failures", 2)])
def test_formatting_changes_nothing(shared, folder, step):
    assert {len(format_shader(shader)) for shader in shaders(shared / "mesa" / folder, step)} == {0}


def test_tidying_leaves_a_shader_valid_and_aligned(shared):
    for shader in shaders(shared / "mesa" / "shaders", 16):
        shader = shader.apply(renumber(read_shader(shader)))
        assert format_shader(shader) == renumber(read_shader(shader)) == []
        shader = lower(shader, [PASSES["dce"]]).shader
        assert validate(shader).diagnostics == list(lower(shader, [PASSES["dce"]]).edits) == []
