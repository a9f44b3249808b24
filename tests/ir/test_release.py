"""A log has thousands of dumps, so their IR must go without the collector."""

import gc
from pathlib import Path

import pytest

from nirls_ir.model.control_flow import Block
from nirls_ir.model.defs import Def, Src
from nirls_ir.model.instrs import Instr
from nirls_ir.model.reader import read_shader
from nirls_ir.text.document import Document

EXAMPLES = Path(__file__).parents[2] / "examples"


def count_nodes():
    return sum(isinstance(each, Block | Instr | Def | Src) for each in gc.get_objects())


@pytest.mark.parametrize("name", ["tint.log", "nvk.nir"])
def test_released_ir_is_freed_at_once(name):
    shader = read_shader(Document((EXAMPLES / name).read_text()).dumps[-1].shader)
    gc.collect()
    gc.disable()
    try:
        at_first = count_nodes()
        assert len(shader.instrs) < count_nodes() - at_first
        shader.release()
        assert count_nodes() == at_first
    finally:
        gc.enable()
