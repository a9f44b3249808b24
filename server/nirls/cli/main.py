"""Picks the subcommand, and turns every way that it can end into an exit code.

Each subcommand is a module with `add_arguments` and `run`, imported only when chosen.
"""

import argparse
import gc
import os
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any, NoReturn

from nirls import __version__
from nirls.cli.output import inert, remark, write_json
from nirls.errors import UserError, reason

COMMANDS = {
    "lint": "report invalid NIR, and what a target's back end would refuse",
    "lower": "apply lowering passes, or all that a target needs",
    "explain": "describe an opcode, intrinsic, rule, pass or target",
    "dumps": "list the shaders and passes in a log",
    "show": "print one dump of a log",
    "diff": "show what changed between two dumps, renumbering aside",
    "compare": "compare two builds: where they differ, and what got better or worse",
    "blame": "name the pass that broke each shader",
    "run": "run a shader and show its values",
    "verify": "check that two shaders compute the same",
    "prove": "check that algebraic rules are right",
    "slice": "cut a shader down to what one value depends on",
    "why": "name the algebraic rules behind what a pass did",
    "grep": "find where an algebraic search expression matches",
    "import-mesa": "make a table of a Mesa checkout's opcodes, rules and back ends",
    "serve": "run the language server on standard input and output",
}
_HELP_WIDTH = 80
_LISTING_COMMANDS = (
    "lint",
    "prove",
    "dumps",
    "compare",
    "blame",
)  # their JSON is an array, even after a failure

_EPILOGUE = """\
examples:
  NIR_DEBUG=print ./app > app.log 2>&1  have a debug build print each pass
  nirls dumps app.log                   list what it printed
  nirls lint app.log --target vc4       check each dump, and the last for vc4
  nirls blame app.log --behaviour       name the pass that broke a shader
  nirls explain fsat                    look up an opcode

A path may be - for standard input. `nirls COMMAND --help` lists a command's options.
exit codes: 0 fine, 1 errors or a difference, 2 bad usage or input, 3 no verdict
"""

# As a shell reports a death by SIGINT and by SIGPIPE.
_INTERRUPTED, _READER_GONE = 130, 141


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Left to find the width itself, argparse would import shutil and three compressors on each run.
        layout = options.pop("formatter_class", argparse.HelpFormatter)
        super().__init__(formatter_class=partial(layout, width=_HELP_WIDTH), **options)

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise UserError(message)


def main() -> NoReturn:
    words = sys.argv[1:]
    if words[:1] == ["serve"]:
        sys.exit(_exit_code(words))
    # A short run makes millions of objects and few cycles: neither collect them nor tear them down.
    gc.disable()
    # If it is closed, `print` would put remarks among the results.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    code = _exit_code(words)
    with suppress(OSError):
        sys.stderr.flush()
    if sys.getprofile() or sys.gettrace():  # a profiler has yet to write its results
        sys.exit(code)
    os._exit(code)


def _exit_code(words: list[str]) -> int:
    try:
        if words[:1] != ["serve"]:
            _open_output()
        code = _run(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _READER_GONE
    except OSError as error:
        with suppress(OSError):  # not `remark`, which would try to flush the output again
            message = f"nirls: {error.filename or 'cannot write the output'}: {reason(error)}"
            print(inert(message), file=sys.stderr)
        return 2
    return code


def _open_output() -> None:
    """Always buffered: under PYTHONUNBUFFERED, a write to a full disk can fall short unseen."""
    encoding = sys.stdout.encoding if sys.stdout else None
    sys.stdout = open(1, "w", encoding=encoding, errors="replace", closefd=False)  # noqa: SIM115


def _run(words: list[str]) -> int:
    try:
        arguments = _parser(words[0] if words else "").parse_args(words)
        code: int = arguments.run(arguments)
    except SystemExit as request:  # --help and --version
        return int(request.code or 0)
    except UserError as error:
        return _fail(str(error), words)
    except MemoryError:
        pass  # say so below, once the memory is free again
    else:
        return code
    return _fail("out of memory", words)


def _fail(message: str, words: list[str]) -> int:
    remark(message)
    # Read from the words, since the failure may be that they do not parse.
    if "--format=json" in words or ("--format", "json") in pairwise(words):
        write_json([] if words[0] in _LISTING_COMMANDS else {"error": message})
    return 2


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="nirls",
        description="Read, check and lower the NIR that Mesa prints.",
        epilog=_EPILOGUE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"nirls {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True, metavar="COMMAND")
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        command = commands.add_parser(
            name, help=COMMANDS[name], description=COMMANDS[name], allow_abbrev=False
        )
        if name == chosen:
            module = import_module(f"nirls.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
