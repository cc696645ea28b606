"""Works out from a package's code, and from an error, which warehouse the code is for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from shim_functions import date_part
from shim_text import masked, uncommented

# Code that runs on several of these is read as the first.
DIALECTS = ("postgres", "redshift", "snowflake", "databricks", "bigquery")

# Each of these is SQL on one warehouse only.
SIGNS = {
    "bigquery": (
        r"`~+`|\bas\s+(?:int64|float64|bignumeric)\b|\[\s*(?:safe_)?offset\s*\(|\*\s*except\s*\(|"
        r"\b(?:safe_cast|safe_divide|generate_date_array|(?:parse|format)_(?:date|timestamp|datetime)|countif|"
        r"timestamp_(?:micros|trunc|sub)|farm_fingerprint)\s*\("
    ),
    "snowflake": (
        r"(?:::|\bas\s)\s*(?:variant|timestamp_[nl]?tz)\b|::\s*number\b|\w:[a-z_]\w*::|\baccount_usage\b|"
        r"\b(?:iff|flatten|object_construct|zeroifnull|div0|try_to_\w+|to_varchar|array_construct|"
        r"to_timestamp_[nl]?tz)\s*\("
    ),
    "redshift": (
        r"\b(?:getdate|json_extract_array_element_text|is_valid_json|strtol)\s*\(|"
        r"\b(?:stl|stv|svl|svv)_\w+|varchar\s*\(\s*max\b"
    ),
    "databricks": r"\blateral\s+view\b|\b(?:get_json_object|collect_list|collect_set|named_struct)\s*\(",
}

ASKS_WAREHOUSE = re.compile(r"target\.type\b|target\[.type.\]|adapter\.type\(")


def written_for(manifest: Any, package: str) -> list[str]:
    """Returns the dialects of which a package's unconditional code has signs, the likeliest first."""
    votes: Counter[str] = Counter()
    for node in (*manifest.nodes.values(), *manifest.macros.values()):
        code = code_of(node)
        for_one_adapter = hasattr(node, "macro_sql") and "__" in node.name.removeprefix("default__")
        if node.package_name == package and not for_one_adapter and not ASKS_WAREHOUSE.search(code):
            sql = masked(re.sub(r"(?s)\{#.*?(?:#\}|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", " ", code))
            votes.update(dialect for dialect, signs in SIGNS.items() if re.search(signs, sql, re.IGNORECASE))
    return [dialect for dialect, _ in votes.most_common()]


def code_of(node: Any) -> str:
    return getattr(node, "raw_code", None) or getattr(node, "macro_sql", None) or ""


def inlined(manifest: Any, node: Any) -> Iterator[Any]:
    """Yields a node and the ephemeral models and macros that become part of its SQL."""
    waiting, seen = [node], set()
    while waiting:
        node = waiting.pop()
        if node is not None and node.unique_id not in seen:
            seen.add(node.unique_id)
            yield node
            waiting += map(manifest.macros.get, node.depends_on.macros)
            parents = map(manifest.nodes.get, getattr(node.depends_on, "nodes", ()))
            waiting += (parent for parent in parents if parent and parent.is_ephemeral_model)


def first_group(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return next(filter(None, match.groups()), "") if match else ""


def missing_function(error: str) -> str:
    return first_group(
        r"Function with name \"?(\w+)|argument types '(\w+)\(|function call \"(\w+)\(|Macro (\w+)\(\) does not|"
        r"function (?:pg_catalog\.)?(\w+)\(.*\) (?:does not exist|is not unique)",
        error,
    ).lower()


def missing_type(error: str) -> str:
    pattern = r'Type with name "?(\w+)|type "(\w+)" does not exist|at or near "(?i:(max))"'
    return first_group(pattern, error).lower()


def missing_name(error: str) -> str:
    """Returns the column, table or Jinja name that does not exist."""
    return first_group(
        r'Referenced (?:column|table) "?([^"\n]+?)"? (?:was )?not found|does not have a column named "([^"]+)"|'
        r'Table with name "?([^\s"]+)"? does not exist|(?:column|relation) (?:"([^"]+)"|(\S+)) does not exist|'
        r'Column "([^"]+)" referenced that exists|'
        r"'(\w+)' is undefined|has no attribute '(\w+)'",
        error,
    )


def may_be_dialect(error: str, sql: str) -> bool:
    """A name that does not exist is missing on every warehouse, unless it is no name there."""
    name = missing_name(error)
    if 'schema "information_schema" does not exist' in error or '"CAST(' in error:
        return True
    if not name:
        return not re.search(
            r"(?i)schema .* does not exist|Catalog \S+ does not exist|constraint|permission denied", error
        )
    if re.search(r"Table with name|relation \"", error):
        return "`" in name
    keyword = date_part(name) or re.fullmatch(
        r"(?i)sysdate|current_\w+|safe|date|time|datetime|timestamp|iso\w+|\w+day", name
    )
    sql = uncommented(sql)
    nested = re.search(r"(?i)\b(?:unnest|flatten|explode)\s*\(", sql)
    return bool(keyword or nested or f'"{name}"' in sql or f"`{name}`" in sql)
