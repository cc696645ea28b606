"""Changes what a package's Jinja is told, from dbt's next command on."""

from __future__ import annotations

import os
from typing import Any


def environment(_driver: Any, variables: dict[str, str]) -> dict[str, str]:
    os.environ.update(variables)
    return variables


def is_incremental(driver: Any, code: str) -> str:
    """Replaces the code of dbt's macro, and returns what it was."""
    macro = driver.manifest.macros["macro.dbt.is_incremental"]
    before, macro.macro_sql = macro.macro_sql, code
    return str(before)
