"""import-linter keeps the modules of line templates private. This does so for attributes."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
READING_AND_LINTING = {ROOT / "ir/nirls_ir" / name for name in ("syntax", "text", "model", "validate")}
PRIVATE = re.compile(
    r".*\.(templates?|def_info|global_def_infos)"
    r"|(.*\.)?lines\.(defines|names|starts|notable|odd_rows)"
    r"|(.*\.)?(line|lines\[.*\])\.(node|statement)"
)


def private_attributes(path):
    attributes = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Attribute))
    return list(filter(PRIVATE.fullmatch, map(ast.unparse, attributes)))


def test_templates_and_columns_stay_with_reading_and_linting():
    paths = [path for package in ("ir", "passes", "server") for path in (ROOT / package).rglob("*.py")]
    assert {path.parent for path in paths if private_attributes(path)} == READING_AND_LINTING
