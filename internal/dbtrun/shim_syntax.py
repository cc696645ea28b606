"""Small rewrites of what other warehouses accept and DuckDB or Postgres does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from shim_dialect import first_group
from shim_text import masked, substitute


def rewrites(sql: str, error: str) -> Iterator[tuple[str, str]]:
    """Yields the name and the result of each rewrite that may mend the error."""
    if 'schema "information_schema" does not exist' in error:
        yield "information_schema", substitute(r'(?<![\w."])((?:\w+|"~*")\.)information_schema\.', "system.", sql)
    if re.search("cannot start a transaction within|no transaction is active", error):
        control = r"(?:\A|(?<=;))\s*((?:begin|start|commit|end)(?:\s+(?:transaction|work))?)(?=\s*(?:;|\Z))"
        yield "transaction", substitute(control, "select 1", sql)
    if re.search(r"[+-]\(STRING_LITERAL, INTERVAL\)|invalid input syntax for type interval", error):
        yield "date_literal", substitute(r"(?:[(,=<>]|\bselect)\s*('~{8,}')\s*[+-]", r"cast(\1 as timestamp)", sql)
    if first_group(r'Referenced column "(\w+)" not found|column named "(\w+)"', error) and '"CAST(' in error:
        yield "cast_name", with_named_casts(sql)


def with_named_columns(sql: str, body: str) -> str:
    """A model's own columns are named beforehand, since only the models that read them would fail."""
    if not re.search(r"::\s*\w+(?:\([\d\s,]+\))?\s*(?:,|(?i:from)\b)", body) or body not in sql:
        return sql
    return sql.replace(body, with_named_casts(body, depth=0))


def with_named_casts(sql: str, depth: int = 1000) -> str:
    """Gives `select price::int` the name that it has on Postgres and Redshift."""
    tokens = r"[()]|\b(?:select|from)\b|(?<![\w.])(?:\w+\.)?(\w+)\s*::\s*\w+(?:\([\d\s,]+\))?(?=\s*(?:,|from\b))"
    code, parts, done = masked(sql), [], 0
    # For each open bracket, whether it is within a select list.
    selecting = [False]
    for token in re.finditer(tokens, code, re.IGNORECASE):
        text = token[0].lower()
        if text == "(":
            selecting.append(False)
        elif text == ")":
            selecting = selecting[:-1] or [False]
        elif token[1] is None:
            selecting[-1] = text == "select"
        elif (
            selecting[-1]
            and len(selecting) <= depth + 1
            and re.search(r"(?i)(,|\bselect|\bdistinct)\s*\Z", code[max(0, token.start() - 200) : token.start()])
        ):
            parts += [sql[done : token.end()], " as ", token[1]]
            done = token.end()
    return "".join(parts) + sql[done:]
