"""Runs a statement that the warehouse refused again, with what it lacked supplied or in translation."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from typing import Any

import shim_dialect
import shim_functions
import shim_sqlglot
import shim_syntax
from shim_state import Attempt, Use, session
from shim_text import replace_calls, requote


class Transaction:
    """An error ends the transaction, so its statements are kept in order to run them again."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.statements: list[tuple[str, Any]] = []
        self.open = False

    def before_statement(self, begins: bool) -> None:
        self.open = begins or self.connection.transaction_open
        # psycopg2 begins transactions that dbt does not know of.
        status = getattr(self.connection.handle, "get_transaction_status", None)
        if not (status() if status else self.connection.transaction_open):
            self.statements.clear()

    def restore(self) -> None:
        with contextlib.suppress(Exception):
            self.connection.handle.rollback()
        cursor = self.connection.handle.cursor()
        if self.open and not hasattr(self.connection.handle, "get_transaction_status"):
            cursor.execute("begin")
        for sql, bindings in self.statements:
            cursor.execute(sql, bindings)
        self.connection.transaction_open = self.open


class Repair:
    """The mending of one statement."""

    def __init__(self, attempt: Attempt, sql: str, body: str, execute: Callable[[str], Any]) -> None:
        """What is around the body, if the statement holds it, is in the warehouse's own dialect."""
        self.body = body.strip() if body.strip() and body.strip() in sql else sql
        self.attempt, self.sql, self.execute = attempt, sql, execute
        self.used = attempt.used
        likely = attempt.dialects()
        # A package that names its warehouses has no reason to call the functions of others.
        self.dialects = likely if session.declared else list(dict.fromkeys((*likely, *shim_dialect.DIALECTS)))
        # None is the statement as it stands. DuckDB and Postgres read most of Postgres's and Redshift's SQL,
        # so for those, less is changed by supplying what is missing.
        dialect = likely[0] if likely else "postgres"
        self.readings = [None, dialect] if dialect in ("postgres", "redshift") else [dialect, None]
        if dialect == session.warehouse or str(attempt.node.resource_type) == "seed":
            self.readings = [None]

    def run(self, error: Exception) -> Any:
        """Returns the result of the first reading that works, or raises the error of the one that got furthest."""
        furthest: tuple[Exception, set[Use]] = error, set()
        for reading in self.readings:
            sql = self.read_as(reading)
            if sql is None:
                continue
            used: set[Use] = {("translation", reading)} if reading else set()
            failure = None if reading else error
            while True:
                if failure is not None:
                    mended = self.supply(sql, str(failure), used)
                    if mended == sql:
                        break
                    sql = mended
                try:
                    result = self.execute(sql)
                except Exception as again:  # noqa: BLE001 - every adapter has its own classes
                    failure = again
                else:
                    self.used |= used
                    return result
            if progress(failure, error) > progress(furthest[0], error):
                if hasattr(failure, "msg"):
                    failure.msg = requote(failure.msg, sql, self.sql)
                furthest = failure, used
        error, used = furthest
        self.used |= used
        function = shim_dialect.missing_function(str(error))
        if function and (not shim_sqlglot.available() or shim_sqlglot.known_anywhere(function)):
            self.used.add(("foreign", function))
        raise error

    def read_as(self, dialect: str | None) -> str | None:
        if dialect is None:
            return self.sql
        if not shim_sqlglot.available():
            self.used.add(("untranslated", dialect))
            return None
        quoted = {name for part in self.attempt.parts() for name in part.quoted}
        translated = shim_sqlglot.translate(self.body, dialect, session.warehouse, quoted)
        return translated and self.sql.replace(self.body, f"\n{translated}\n")

    def supply(self, sql: str, error: str, used: set[Use]) -> str:
        """Replaces the function, type or syntax that the error is about, unless that has been tried."""
        if (name := shim_dialect.missing_type(error)) and ("type", name) not in used:
            mended = shim_functions.replace_type(sql, name, session.warehouse)
            if mended != sql:
                used.add(("type", name))
                return mended
        for name, mended in shim_syntax.rewrites(sql, error):
            if mended != sql and ("syntax", name) not in used:
                used.add(("syntax", name))
                return mended
        names = shim_functions.calls_with_bare_part(sql, shim_dialect.missing_name(error))
        for name in filter(None, [*names, shim_dialect.missing_function(error)]):
            if ("function", name) not in used:
                mended = replace_calls(sql, re.escape(name), self.expand)
                # An expansion may repeat its arguments, which multiplies when calls are nested.
                if mended != sql and len(mended) < 100 * len(self.sql):
                    used.add(("function", name))
                    return mended
        return sql

    def expand(self, name: str, arguments: list[str]) -> str | None:
        if sum(map(len, arguments)) > 100 * len(self.sql):
            return None
        call = shim_functions.expand(name, arguments, session.warehouse)
        if call is None and shim_sqlglot.available():
            return shim_sqlglot.translate_call(name, arguments, self.dialects, session.warehouse)
        return call


def progress(error: Exception, original: Exception) -> int:
    """Ranks an error by how far its try got: no further, to other foreign SQL, or past all of that."""
    message, before = (str(getattr(e, "msg", e)).strip() for e in (error, original))
    if message.split("\n")[0] == before.split("\n")[0]:
        return 0
    return 1 if shim_dialect.may_be_dialect(message, "") and "Conversion Error" not in message else 2
