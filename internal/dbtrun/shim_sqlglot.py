"""Translates SQL with sqlglot, which takes a while to import and which a user's own dbt may lack."""

from __future__ import annotations

import logging
import re
from importlib import import_module
from importlib.util import find_spec
from string import ascii_lowercase
from typing import Any

from shim_dialect import DIALECTS
from shim_functions import date_part
from shim_text import masked, replace_calls, substitute

# A function whose name starts so is unknown to sqlglot, which passes it through.
KEPT = "dbtship_kept_"


def available() -> bool:
    return find_spec("sqlglot") is not None


def library() -> Any:
    logging.getLogger("sqlglot").disabled = True
    return import_module("sqlglot")


def knows(function: str, dialect: str) -> bool:
    parser = library().Dialect.get_or_raise(dialect).parser_class
    return function.upper() in parser.FUNCTIONS or function.upper() in parser.FUNCTION_PARSERS


def known_anywhere(function: str) -> bool:
    return any(knows(function, dialect) for dialect in (*DIALECTS, "tsql", "trino", "clickhouse", "mysql"))


def is_misspelt(function: str) -> bool:
    """Tells whether a name is one slip from a common function, and no function itself. Short names lie too close."""
    if len(function) < 7 or function.startswith("jsonb") or known_anywhere(function):
        return False
    meant = set()
    for i, letter in enumerate(function):
        before, after = function[:i], function[i + 1 :]
        meant.add(before + after[:1] + letter + after[1:])
        meant.update(before + other + letter + after for other in ascii_lowercase)
        if letter.isalpha():
            meant.update(before + other + after for other in ("", *ascii_lowercase))
    # A plural is often another real function.
    return any(knows(name, "") for name in meant - {function.removesuffix("s")})


def transpile(sql: str, dialect: str, warehouse: str, pretty: bool) -> str | None:
    try:
        statements = library().transpile(sql, read=dialect, write=warehouse, pretty=pretty, comments=False)
    except Exception:  # noqa: BLE001 - on odd SQL it raises errors of any class
        return None
    return ";\n".join(filter(None, statements)) or None


def translate_call(name: str, arguments: list[str], dialects: list[str], warehouse: str) -> str | None:
    """Translates one call. Its arguments are already in the warehouse's dialect, so they are kept out of it."""
    plain = re.compile(r"(?i)\w+|-?[\d.]+|'~*'|interval\s.*|distinct\s.*|.*\sas\s+\w+", re.DOTALL)
    shown = [a if plain.fullmatch(masked(a)) else f"{KEPT}{i}" for i, a in enumerate(arguments)]
    for dialect in dialects:
        call = knows(name, dialect) and transpile(f"{name}({', '.join(shown)})", dialect, warehouse, pretty=False)
        if call and not call.lower().startswith(name + "("):
            call = re.sub(KEPT + r"(\d+)", lambda kept: f"({arguments[int(kept[1])]})", call)
            # A window or a filter may follow a call, but not a bracket.
            return call if re.fullmatch(r"(?s)\w+\(.*\)", call) and is_one_call(call) else f"({call})"
    return None


def is_one_call(sql: str) -> bool:
    return replace_calls(sql, r"\w+", lambda *_: "call") == "call"


def keep_native(name: str, arguments: list[str]) -> str | None:
    """Hides a call that one of dbt's own macros wrote for this warehouse, and that would be misread."""
    first = arguments[0] if arguments else ""
    if name == "md5":
        native = first.lower().endswith("as text)")
    else:
        native = name == "string_split" or (first.startswith("'") and date_part(first) is not None)
    return f"{KEPT}{name}({', '.join(arguments)})" if native else None


def with_backticks(sql: str, quoted: set[str]) -> str:
    """Where double quotes make strings, requotes the names that dbt put in them."""

    def backticks(name: str) -> str:
        return name if "`" in name else f"`{name[1:-1]}`"

    sql = substitute(r'("~*")(?=\.)', backticks, sql)
    sql = substitute(r'(?:\.|\bas\s+)("~*")', backticks, sql)
    return substitute(r'("~*")', lambda text: backticks(text) if text[1:-1] in quoted else text, sql)


def hide_flatten(_name: str, arguments: list[str]) -> str | None:
    """sqlglot unnests Snowflake's flatten as a list, while what it is given is JSON."""
    named = {name.strip().lower(): value for name, arrow, value in (a.partition("=>") for a in arguments) if arrow}
    if not arguments or set(named) - {"input", "outer"}:
        return None
    outer = "_outer" if named.get("outer", "").strip().lower() == "true" else ""
    return f"{KEPT}flatten{outer}({named.get('input', arguments[0])})"


def hide_table(_name: str, arguments: list[str]) -> str | None:
    return f"lateral {arguments[0]}" if arguments and arguments[0].startswith(KEPT + "flatten") else None


def reveal(name: str, arguments: list[str]) -> str:
    name = name.removeprefix(KEPT)
    if name.startswith("flatten"):
        members = f"json_each({arguments[0]})"
        if name.endswith("outer"):
            members = f"(select 1) left join {members} on true"
        return f'(select "key", "value", try_cast("key" as bigint) as "index", 1 as seq from {members})'
    if name == "element":
        return f"({arguments[0]})[{arguments[1]}]"
    return f"{name}({', '.join(arguments)})"


def translate(sql: str, dialect: str, warehouse: str, quoted: set[str]) -> str | None:
    """Translates a package's SQL, in which dbt has written names and some calls for this warehouse."""
    if warehouse == "duckdb":
        # dbt.split_part counts from one.
        sql = re.sub(r"(string_split\(.*?\))\[ (-?\w+) \]", rf"{KEPT}element(\1, \2)", sql)
        if dialect == "snowflake":
            sql = replace_calls(replace_calls(sql, "flatten", hide_flatten), "table", hide_table)
    # dbt.datediff counts whole weeks.
    whole = "// 7" if warehouse == "duckdb" else "/ 7"
    sql = substitute(rf"({whole}) \+ case", f"* {KEPT}weeks", sql)
    sql = replace_calls(sql, "date_trunc|date_diff|date_part|md5|string_split", keep_native)
    if dialect in ("bigquery", "databricks"):
        sql = with_backticks(sql, quoted)
    translated = transpile(sql, dialect, warehouse, pretty=True)
    if translated is None:
        return None
    if (dialect, warehouse) == ("snowflake", "duckdb"):
        # Snowflake's cast of a JSON string drops its quotes.
        translated = substitute(r"(->) '~*' AS TEXT\)", "->>", translated)
        if KEPT + "flatten" in sql:
            translated = substitute(r"CAST\(((?:\w+\.)?value) AS TEXT\)", r"\1 ->> '$'", translated)
    return replace_calls(translated.replace(f"* {KEPT}weeks", whole), KEPT + r"\w+", reveal)
