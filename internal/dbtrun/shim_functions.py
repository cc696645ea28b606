"""Functions and types of other warehouses, written out for DuckDB and Postgres.

A call is expanded where it stands, so nothing is created in the warehouse.
These are the ones that sqlglot lacks or gets wrong, and those so common that
they should work without it.
"""

from __future__ import annotations

import re

from shim_text import replace_calls, substitute

DATE_PARTS = {
    alias: aliases.split()[0]
    for aliases in (
        "year years y yy yyyy yr",
        "quarter quarters q qq qtr",
        "month months mm mon",
        "week weeks w wk isoweek",
        "day days d dd",
        "hour hours h hh hr",
        "minute minutes m mi min",
        "second seconds s ss sec",
        "millisecond milliseconds ms",
        "microsecond microseconds us",
        "dow dayofweek weekday",
        "doy dayofyear",
        "epoch epoch_second epoch_seconds",
    )
    for alias in aliases.split()
}

DATE_FUNCTIONS = "(?:date|time|datetime|timestamp)_?(?:diff|add|sub|trunc|part)|last_day"

SECONDS = {
    "week": 604800,
    "day": 86400,
    "hour": 3600,
    "minute": 60,
    "second": 1,
    "millisecond": 1e-3,
    "microsecond": 1e-6,
}
MONTHS = {"year": 12, "quarter": 3, "month": 1}

# Keyed by name and number of arguments.
PORTABLE = {
    "iff/3": "(case when {0} then {1} else {2} end)",
    "nvl/2": "coalesce({0}, {1})",
    "ifnull/2": "coalesce({0}, {1})",
    "nvl2/3": "(case when ({0}) is not null then {1} else {2} end)",
    "zeroifnull/1": "coalesce({0}, 0)",
    "nullifzero/1": "nullif({0}, 0)",
    "equal_null/2": "(({0}) is not distinct from ({1}))",
    "div0/2": "(case when ({1}) = 0 then 0 else 1.0 * ({0}) / ({1}) end)",
    "safe_divide/2": "(1.0 * ({0}) / nullif({1}, 0))",
    "getdate/0": "cast(now() as timestamp)",
    "sysdate/0": "cast(now() as timestamp)",
    "len/1": "length({0})",
    "charindex/2": "strpos({1}, {0})",
    "to_varchar/1": "cast({0} as text)",
    "to_char/1": "cast({0} as text)",
    "to_date/1": "cast({0} as date)",
    **{
        f"current_{fact}/0": "'dbtship'"
        for fact in ("account", "account_name", "organization_name", "region", "warehouse")
    },
    "convert_timezone/2": "timezone({0}, cast({1} as timestamptz))",
    "convert_timezone/3": "timezone({1}, timezone({0}, cast({2} as timestamp)))",
}

FUNCTIONS = {
    "duckdb": {
        **PORTABLE,
        "jsonb_array_length/1": "cast(json_array_length({0}) as integer)",
        "jsonb_array_elements/1": "unnest(cast(cast({0} as json) as json[]))",
        "json_array_elements/1": "unnest(cast(cast({0} as json) as json[]))",
        "jsonb_array_elements_text/1": "unnest(json_extract_string({0}, '$[*]'))",
        "json_array_elements_text/1": "unnest(json_extract_string({0}, '$[*]'))",
        "jsonb_object_keys/1": "unnest(json_keys({0}))",
        "json_object_keys/1": "unnest(json_keys({0}))",
        # sqlglot's names for Postgres's #> and #>>.
        "jsonb_extract/2": "json_extract({0}, '/' || replace(trim({1}, '{{}}'), ',', '/'))",
        "jsonb_extract_scalar/2": "json_extract_string({0}, '/' || replace(trim({1}, '{{}}'), ',', '/'))",
        "to_jsonb/1": "to_json({0})",
        "jsonb_agg/1": "to_json(list({0}))",
        "json_agg/1": "to_json(list({0}))",
        "btrim/1": "trim({0})",
        "btrim/2": "trim({0}, {1})",
        "to_timestamp/1": "cast({0} as timestamp)",
        "initcap/1": "array_to_string([upper(w[1]) || lower(w[2:]) for w in string_split({0}, ' ')], ' ')",
    },
    "postgres": {
        **PORTABLE,
        "jsonb_array_length/1": "jsonb_array_length(cast({0} as jsonb))",
        "json_array_length/1": "jsonb_array_length(cast({0} as jsonb))",
        "round/2": "round(cast({0} as numeric), {1})",
        "median/1": "percentile_cont(0.5) within group (order by {0})",
        **{
            f"{part}/1": f"cast(extract({part} from {{0}}) as integer)"
            for part in (*MONTHS, "week", "day", "hour", "minute")
        },
    },
}

RENAMED = {
    "duckdb": {
        "json_build_object": "json_object",
        "jsonb_build_object": "json_object",
        "json_build_array": "json_array",
        "jsonb_build_array": "json_array",
    },
    "postgres": {},
}

PORTABLE_TYPES = {
    "int64": "bigint",
    "byteint": "smallint",
    "float64": "double precision",
    "double": "double precision",
    "number": "decimal",
    "bignumeric": "decimal",
    "string": "varchar",
    "bytes": "bytea",
    "datetime": "timestamp",
    "timestamp_ntz": "timestamp",
    "timestamp_ltz": "timestamptz",
    "timestamp_tz": "timestamptz",
}

TYPES = {
    "duckdb": {**PORTABLE_TYPES, "jsonb": "json", "super": "json", "object": "json"},
    "postgres": {**PORTABLE_TYPES, "variant": "jsonb", "super": "jsonb", "object": "jsonb"},
}


def date_part(argument: str) -> str | None:
    return DATE_PARTS.get(argument.strip("'").lower())


def date_difference(part: str, start: str, end: str) -> str | None:
    """Counts the boundaries between two times, as Redshift, Snowflake and BigQuery do."""
    start, end = (f"date_trunc('{part}', cast({time} as timestamp))" for time in (start, end))
    if part in SECONDS:
        return f"cast((extract(epoch from {end}) - extract(epoch from {start})) / {SECONDS[part]} as bigint)"
    if part in MONTHS:
        start, end = (f"(12 * extract(year from {time}) + extract(month from {time}))" for time in (start, end))
        return f"cast(({end} - {start}) / {MONTHS[part]} as bigint)"
    return None


def date_call(name: str, arguments: list[str]) -> str | None:
    """BigQuery puts the date part last, and the other warehouses first."""
    if len(arguments) < 2:
        return None
    first, last = date_part(arguments[0]), date_part(arguments[-1])
    if name.endswith("diff") and len(arguments) == 3:
        if first:
            return date_difference(first, arguments[1], arguments[2])
        return last and date_difference(last, arguments[1], arguments[0])
    if name.endswith("add") and len(arguments) == 3 and first:
        step = f"{MONTHS[first]} month" if first in MONTHS else f"1 {first}"
        return f"(cast({arguments[2]} as timestamp) + ({arguments[1]}) * interval '{step}')"
    if name.endswith(("trunc", "part")) and len(arguments) == 2:
        function = "date_trunc" if name.endswith("trunc") else "date_part"
        if first:
            return f"{function}('{first}', {arguments[1]})"
        return last and f"{function}('{last}', {arguments[0]})"
    return None


def expand(name: str, arguments: list[str], warehouse: str) -> str | None:
    """Returns what stands for a call, or None if there is nothing."""
    if re.fullmatch(DATE_FUNCTIONS, name):
        return date_call(name, arguments)
    if template := FUNCTIONS[warehouse].get(f"{name}/{len(arguments)}"):
        return template.format(*arguments)
    if renamed := RENAMED[warehouse].get(name):
        return f"{renamed}({', '.join(arguments)})"
    return None


def calls_with_bare_part(sql: str, word: str) -> list[str]:
    """Names the date functions that have the word as an argument."""
    names: set[str] = set()

    def note(name: str, arguments: list[str]) -> None:
        if word.lower() in (argument.lower() for argument in arguments):
            names.add(name)

    if date_part(word):
        replace_calls(sql, DATE_FUNCTIONS, note)
    return sorted(names)


def replace_type(sql: str, name: str, warehouse: str) -> str:
    """Replaces a type in casts and in the definitions of columns."""
    if name == "max":
        return substitute(r"char\s*(\(\s*max\s*\))", "", sql)
    known = TYPES[warehouse].get(name)
    if not known:
        return sql
    sql = substitute(rf"(?:::\s*|\bas\s+(?={name}\s*(?:\([\d\s,]+\)\s*)?\)))({name})\b", known, sql)
    if re.search(r"(?i)\bcreate\s+table\b", sql) and not re.search(r"(?i)\bselect\s", sql):
        sql = substitute(rf"""[(,]\s*(?:\w+|"~*")\s+({name})\b""", known, sql)
    return sql
