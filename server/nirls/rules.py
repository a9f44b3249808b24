"""Every rule, by its code."""

from nirls_ir.validate.rules import RULES as VALIDITY_RULES
from nirls_passes.checks import RULES as TARGET_RULES

RULES = {**VALIDITY_RULES, **TARGET_RULES}
