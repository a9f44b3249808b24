"""The IR of an earlier version goes without the collector, but never while a request reads it."""

import gc
import threading
import weakref

from lsp.samples import BRANCHES
from nirls.lsp.ir import analysis_of, forget_functions, whole_function
from nirls_ir.analysis.liveness import Liveness
from nirls_ir.analysis.slices import Dependences
from nirls_ir.opinfo.lookup import for_dialect
from nirls_ir.text.document import Document


def new_version():
    parsed = Document(BRANCHES).dumps[0].shader
    return whole_function(parsed, for_dialect(False), parsed.functions[0].rows.start)


def wait_for_releases():
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.join()


def test_an_earlier_version_lasts_as_long_as_its_reader():
    gc.disable()
    try:
        with new_version() as function:
            count, liveness = len(function.instrs), weakref.ref(analysis_of(function, Liveness))
            analysis_of(function, Dependences)
            for _ in range(5):
                with new_version() as later:
                    analysis_of(later, Liveness)
            wait_for_releases()
            assert analysis_of(function, Liveness) is liveness()
            assert len(liveness().pressure) == count
        freed = weakref.ref(function)
        del function
        wait_for_releases()
        assert (freed(), liveness()) == (None, None)
    finally:
        gc.enable()
        forget_functions()
