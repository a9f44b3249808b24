"""Picks the subcommand. Each is a module with `add_arguments` and `run`, imported only when chosen."""

import argparse
import sys
from importlib import import_module

from nirls import __version__
from nirls.cli.output import printable
from nirls.errors import UserError

COMMANDS = {
    "lint": "report invalid NIR, and what a target's back end would refuse",
    "lower": "apply lowering passes, or all that a target needs",
    "explain": "describe an opcode, intrinsic, rule, pass or target",
    "dumps": "list the shaders and passes in a log",
    "show": "print one dump of a log",
    "diff": "show what changed between two dumps, renumbering aside",
    "blame": "name the pass that broke each shader",
    "run": "run a shader and show its values",
    "verify": "look for an input on which two shaders differ",
    "import-mesa": "make an op-info table from a Mesa checkout",
    "serve": "run the language server on standard input and output",
}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="nirls", description="Read, check and lower the NIR that Mesa prints."
    )
    parser.add_argument("--version", action="version", version=f"nirls {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if sys.argv[1:2] == [name]:
            module = import_module(f"nirls.cli.{name.replace('-', '_')}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args()
    try:
        code: int = arguments.run(arguments)
    except UserError as error:
        print(f"nirls: {printable(str(error))}", file=sys.stderr)
        return 2
    return code
