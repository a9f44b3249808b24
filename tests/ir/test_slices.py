"""Slices and divergence chains. In a snippet, `<-` marks the root and `<+` the rest of its slice."""

import random
import re
from textwrap import dedent

import pytest

from nirls_ir.analysis.divergence import divergence_chain, may_be_source
from nirls_ir.analysis.slices import Dependences
from nirls_ir.model.reader import read_shader
from nirls_ir.run.report import run_shader
from nirls_ir.text.document import Document
from nirls_ir.validate.driver import validate
from nirls_passes.slicing import sliced_text
from shaders import generate


def read(text):
    [dump] = Document(text).dumps
    return read_shader(dump.shader)


def function_of(body):
    return read(f"impl main {{\nblock b0:\n{dedent(body).strip()}\nblock b99:\n}}\n").entrypoint


def check_slice(body, direction="backward"):
    marks = {
        row + 2: line[-1] for row, line in enumerate(body.strip().split("\n")) if line[-2:] in ("<-", "<+")
    }
    function = function_of(re.sub("<[-+]", "", body))
    [root] = [function.by_row[row] for row, mark in marks.items() if mark == "-"]
    assert sorted(node.row for node in getattr(Dependences(function), direction)(root)) == sorted(marks)


def test_a_phi_depends_on_its_branch():
    check_slice("""
        1 %0 = @load_front_face  <+
        32 %1 = undefined  <+
        32 %2 = undefined  <+
        32 %3 = fneg %1
        if %0 {  <+
            block b1:
        } else {
            block b2:
        }
        block b3:
        32 %4 = phi b1: %1, b2: %2  <-
    """)


def test_a_load_sees_the_last_whole_store_and_the_partial_ones_since():
    check_slice("""
        32 %0 = deref_var &a (function_temp vec2)  <+
        32 %1 = deref_var &b (function_temp vec2)
        32x2 %2 = undefined  <+
        @store_deref (%0, %2) (wrmask=xy)
        @store_deref (%0, %2) (wrmask=xy)  <+
        @store_deref (%0, %2) (wrmask=x)  <+
        @store_deref (%1, %2) (wrmask=xy)
        32x2 %3 = @load_deref (%0)  <-
        @store_deref (%0, %2) (wrmask=xy)
    """)


def test_constant_indices_keep_elements_apart():
    check_slice("""
        32 %0 = deref_var &a (function_temp float[2])  <+
        32 %1 = load_const (0x00000000)  <+
        32 %2 = load_const (0x00000001)
        32 %3 = undefined  <+
        32 %4 = deref_array &(*%0)[0] (function_temp float)  <+
        32 %5 = deref_array &(*%0)[1] (function_temp float)
        32 %6 = deref_array &(*%0)[%3] (function_temp float)  <+
        @store_deref (%5, %3) (wrmask=x)
        @store_deref (%6, %3) (wrmask=x)  <+
        32 %7 = @load_deref (%4)  <-
    """)


def test_in_a_loop_a_load_sees_the_stores_below_it_and_depends_on_the_break():
    check_slice("""
        32 %0 = undefined  <+
        1 %1 = undefined  <+
        loop {  <+
            block b1:
            32 %2 = @load_ssbo (%0, %0)  <-
            @store_shared (%0, %0)
            32 %3 = @ssbo_atomic (%0, %0, %0)  <+
            if %1 {  <+
                block b2:
                break  <+
            } else {
                block b3:
            }
            block b4:
        }
        block b5:
        @store_ssbo (%0, %0, %0)
    """)


def test_a_constant_depends_on_the_inlined_preamble_that_stores_it():
    check_slice("""
        32 %0 = undefined  <+
        @store_const_ir3 (%0) (base=4)  <+
        @store_shared (%0, %0)
        32 %1 = @load_const_ir3 (%0) (base=4)  <-
    """)


def test_storing_a_matrix_reads_it():
    check_slice("""
        32 %0 = deref_var &m (function_temp float)  <+
        32 %1 = deref_var &s (shared float)  <+
        32 %2 = undefined  <+
        @cmat_construct (%0, %2)  <+
        @cmat_store (%1, %0, %2)  <-
    """)


def test_a_slice_keeps_the_preamble_only_if_it_loads_from_it():
    shader = read(
        "impl main {\npreamble @preamble\nblock b0:\n32 %0 = @load_preamble (base=0)\n"
        "32 %1 = undefined\nblock b1:\n}\n"
        "impl @preamble {\nblock b0:\n32 %0 = undefined\n@store_preamble (%0) (base=0)\nblock b1:\n}\n"
    )
    assert sliced_text(shader, 3) == shader.parsed.code.replace("32 %1 = undefined\n", "")
    assert "preamble" not in sliced_text(shader, 4)


def test_a_value_affects_what_its_discard_may_prevent():
    check_slice(
        """
        32 %0 = undefined  <-
        32 %1 = undefined
        @store_shared (%0, %1)  <+
        32 %2 = @load_ssbo (%1, %1)
        32 %3 = @load_shared (%1)  <+
        1 %4 = ieq %3, %1  <+
        @terminate_if (%4)  <+
        @store_output (%1, %1)  <+
        """,
        "forward",
    )


@pytest.mark.parametrize("old", [False, True], ids=["new", "old"])
@pytest.mark.parametrize("seed", range(6))
def test_one_affects_another_just_if_that_depends_on_it(seed, old):
    function = read(generate(seed, old, statements=12)).entrypoint
    dependences, nodes = Dependences(function), list(function.by_row.values())
    forward = {(node, other) for node in nodes for other in dependences.forward(node).intersection(nodes)}
    assert forward == {
        (other, node) for node in nodes for other in dependences.backward(node).intersection(nodes)
    }


def check_same_values(shader, chance, count):
    """Returns the lengths of the slices."""
    report, lengths = run_shader(shader.parsed), []
    values = [
        each
        for each in report.values
        if each.row in report.entry_rows and each.name.startswith(("%", "ssa_"))
    ]
    for value in chance.sample(values, min(count, len(values))):
        sliced = read(sliced_text(shader, value.row)).parsed
        assert validate(sliced).errors == []
        again = run_shader(sliced, settings=report.inputs)
        [same] = [each for each in again.values if each.name == value.name and each.row in again.entry_rows]
        assert (same.hex, same.times) == (value.hex, value.times)
        lengths.append(len(sliced.lines))
    return lengths


@pytest.mark.parametrize("old", [False, True], ids=["new", "old"])
@pytest.mark.parametrize("seed", range(12))
def test_a_slice_is_valid_and_computes_the_same_value(seed, old):
    shader = read(generate(seed, old))
    assert min(check_same_values(shader, random.Random(seed), 8)) < len(shader.parsed.lines) / 2


def test_so_does_one_of_mesas_shaders(shared):
    for path in sorted((shared / "mesa/shaders").rglob("*.nir*"))[::12]:
        check_same_values(read(path.read_text()), random.Random(1), 3)


LOOP = """
    div 32 %0 = @load_subgroup_invocation
    con 32 %1 = @load_subgroup_id
    div 32 %2 = ineg %0
    div 32 %3 = ineg %2
    div 1 %4 = ieq %3, %0
    loop {
        block b1:
        con 32 %5 = phi b0: %1, b4: %6
        con 32 %6 = iadd %5, %1
        if %4 {
            block b2:
            break
        } else {
            block b3:
        }
        block b4:
    }
    block b5:
    div 32 %7 = phi b2: %6
    div 32 %8 = iadd %6, %1
"""


@pytest.mark.parametrize(
    ("name", "ops"),
    [
        ("%1", ""),
        ("%0", "load_subgroup_invocation"),
        ("%4", "ieq load_subgroup_invocation"),
        ("%7", "phi if ieq load_subgroup_invocation"),
        ("%8", "iadd if ieq load_subgroup_invocation"),
    ],
)
def test_the_shortest_chain_to_a_divergent_source(name, ops):
    assert [each.op for each in divergence_chain(function_of(LOOP).defs[name])] == ops.split()


STALE = """
    div 32 %0 = load_const (0x00000001)
    div 32 %1 = @load_subgroup_invocation
    div 32 %2 = ineg %1
    div 32 %3 = iadd %0, %2
    div 32 %4 = ineg %0
    con 32 %5 = @decl_reg () (num_components=1, num_array_elems=0, bit_size=32, divergent=1)
    @store_reg (%2, %5) (base=0, wrmask=x, legacy_fsat=0)
    div 32 %6 = @load_reg (%5) (base=0, legacy_fabs=0, legacy_fneg=0)
"""


@pytest.mark.parametrize(
    ("name", "ops", "has_source"),
    [
        ("%3", "iadd ineg load_subgroup_invocation", True),
        ("%4", "ineg load_const", False),
        ("%6", "load_reg ineg load_subgroup_invocation", True),
    ],
)
def test_neither_a_stale_mark_nor_a_register_is_a_source(name, ops, has_source):
    chain = divergence_chain(function_of(STALE).defs[name])
    assert ([each.op for each in chain], may_be_source(chain[-1])) == (ops.split(), has_source)
