"""Takes the macros and branches that a package has for another warehouse."""

from __future__ import annotations

import re
from importlib import import_module
from typing import Any

from shim_dialect import DIALECTS
from shim_state import current, session

# The prefixes that dbt's dispatch tries on a warehouse, where that is more than its name.
PREFIXES = {"redshift": ("redshift", "postgres"), "databricks": ("databricks", "spark")}

EMPTY_MACRO = re.compile(r"\s*\{%[^%]*%\}(?:\s|\{#(?:(?!#\}).)*#\})*\{%[-+\s]*endmacro", re.DOTALL)


def pose() -> str:
    return current.attempt.pose if current.attempt else session.pose


class Target(dict[str, Any]):
    def __getitem__(self, key: str) -> Any:
        return (key == "type" and pose()) or super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is get


def is_dbts(macro: Any) -> bool:
    return macro.macro.package_name in ("dbt", "dbt_" + session.warehouse)


def is_empty(macro: Any) -> bool:
    return EMPTY_MACRO.match(macro.macro.macro_sql) is not None


def dispatch(original: Any, db: Any, macro_name: str, macro_namespace: Any = None, *args: Any, **kwargs: Any) -> Any:
    """Takes another warehouse's macro when posing as it, or when the default is missing or empty."""
    refusal = import_module("dbt.exceptions").CompilationError
    attempt = current.attempt

    def find(warehouse: str) -> Any:
        for package in db._get_search_packages(macro_namespace) if warehouse else ():
            for prefix in PREFIXES.get(warehouse, (warehouse,)):
                try:
                    macro = db._namespace.get_from_package(package, f"{prefix}__{macro_name}")
                except refusal:
                    continue
                if macro is not None and not is_dbts(macro):
                    return macro
        return None

    try:
        default = original(db, macro_name, macro_namespace, *args, **kwargs)
    except refusal as error:
        candidates = (pose(), "postgres", *session.declared, *DIALECTS) if "No macro named" in str(error) else ()
        other = next(filter(None, map(find, candidates)), None)
        if other is None:
            raise
    else:
        if is_dbts(default) or not default.macro.name.startswith("default__"):
            return default
        other = find(pose())
        if attempt is None:
            # Parsing only learns which macros a node calls.
            return other or default
        attempt.defaults.append(find)
        if other is None and attempt.fills_empty and is_empty(default):
            other = find("postgres")
            if other is None or is_empty(other):
                return default
            attempt.filled = True
        if other is None:
            return default
    (attempt.used if attempt else session.used.setdefault("", set())).add(("macro", other.macro.unique_id))
    return other
