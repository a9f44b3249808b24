"""Puts the server together and runs it."""

import asyncio
import gc
import logging
import signal
import sys
from typing import NoReturn

import attrs

from nirls.lsp import configuration, custom, lifecycle, rule_files, sync
from nirls.lsp.actions import algebraic, choose_target, cleanups, fix_all, lowering, repairs
from nirls.lsp.features import (
    code_actions,
    completion,
    diagnostics,
    folding,
    formatting,
    hover,
    inlay_hints,
    navigation,
    outline,
    pressure,
    rename,
    semantic_tokens,
    signature_help,
    slices,
)
from nirls.lsp.server import Server
from nirls.lsp.stdio import converse
from nirls_ir.opinfo.lookup import for_dialect
from nirls_ir.syntax.grammar import parser

FEATURES = (
    sync,
    configuration,
    diagnostics,
    rule_files,
    hover,
    navigation,
    rename,
    outline,
    folding,
    semantic_tokens,
    completion,
    signature_help,
    inlay_hints,
    formatting,
    code_actions,
    repairs,
    lowering,
    algebraic,
    choose_target,
    cleanups,
    fix_all,
    slices,
    pressure,
    custom,
)


def serve() -> NoReturn:
    server = Server()
    lifecycle.register(server, [feature.register for feature in FEATURES])
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs each refused request as a crash
    # Clients send columns such as -1 or 2**53 for a line's end, which lsprotocol would refuse.
    attrs.validators.set_disabled(True)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _load_tables()
    _keep_pauses_short()
    asyncio.new_event_loop().run_until_complete(converse(server.protocol))
    lifecycle.exit_server(server)


def _load_tables() -> None:
    """Every document needs them, and nobody waits for a hover yet."""
    parser()
    for is_old in (False, True):
        for_dialect(is_old).opcodes("mov")


def _keep_pauses_short() -> None:
    # A hover must not wait long for a worker thread to give up the interpreter.
    sys.setswitchinterval(0.001)
    # The collector stops every thread. It counts objects made less objects freed, and this is more than two
    # IRs of a large shader have, so it stays idle while one version's IR takes the place of another's.
    gc.freeze()
    gc.set_threshold(500_000, 3, 2)
