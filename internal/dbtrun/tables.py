"""Reads and writes tables through dbt's adapter, whichever it is."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from importlib import import_module
from typing import Any

Json = dict[str, Any]
Key = tuple[str, ...]

NULL = "\0"

# The portable types that a warehouse spells otherwise.
SPARK_TYPES = {"text": "string", "json": "string", "time": "string", "timestamptz": "timestamp"}
TYPES = {
    "postgres": {"double": "double precision", "json": "jsonb"},
    "redshift": {"double": "double precision", "text": "varchar(65535)", "json": "varchar(65535)"},
    "snowflake": {"json": "variant"},
    "bigquery": {"text": "string", "json": "string", "double": "float64", "timestamptz": "timestamp"},
    "databricks": SPARK_TYPES,
    "spark": SPARK_TYPES,
}
BACKSLASH_ESCAPES = {"redshift", "snowflake", "bigquery", "databricks", "spark"}

# One query for all columns. Postgres's information_schema would leave out materialized views.
CATALOGS = {
    "duckdb": """select database_name, schema_name, table_name, column_name, data_type
        from system.main.duckdb_columns() where not internal order by column_index""",
    "postgres": """select current_database(), nspname, relname, attname, format_type(atttypid, atttypmod)
        from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
        where attnum > 0 and not attisdropped and relkind in ('r', 'p', 'v', 'm', 'f')
        and (strpos(lower(nspname), '{schema}') > 0 or nspname in ('information_schema', 'pg_catalog'))
        order by attnum""",
}


def fold(*parts: str | None) -> Key:
    return tuple((part or "").strip('"').lower() for part in parts)


def key_of(relation: Json) -> Key:
    return fold(relation["Database"], relation["Schema"], relation["Name"])


def current_adapter() -> Any:
    (adapter,) = import_module("dbt.adapters.factory").FACTORY.adapters.values()
    return adapter


class Connection:
    def __init__(self, driver: Any, adapter: Any) -> None:
        self.driver = driver
        self.adapter = adapter
        self.kind = adapter.type()

    def relation(self, wanted: Json) -> Any:
        """A node's relation is quoted as dbt quotes that node."""
        node = self.driver.relations.get(key_of(wanted))
        if node is not None and self.kind != "duckdb":
            return self.adapter.Relation.create_from(self.adapter.config, node)
        database, schema, name = (wanted[part].strip('"') for part in ("Database", "Schema", "Name"))
        if self.kind in CATALOGS:
            database, schema, name = (part.replace('"', '""') for part in (database, schema, name))
        return self.adapter.Relation.create(database=database or None, schema=schema, identifier=name or None)

    def quote(self, name: str) -> str:
        # Some adapters escape the mark themselves, and some do not.
        mark = str(self.adapter.quote("name"))
        return mark[0] + name.replace(mark[-1], mark[-1] * 2) + mark[-1]

    def rows(self, statement: str) -> list[Any]:
        if self.kind not in CATALOGS:
            _, table = self.adapter.execute(statement, auto_begin=True, fetch=True)
            if self.adapter.connections.get_thread_connection().transaction_open:
                self.adapter.commit_if_has_connection()
            return list(table.rows)
        # dbt's own way would log the statement and guess the values' types anew.
        handle = self.adapter.connections.get_thread_connection().handle
        cursor = handle.cursor()
        with handle if self.kind == "postgres" else contextlib.nullcontext():
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def create(self, wanted: Json, definition: str, *inserts: str) -> str:
        """Returns the warehouse's refusal, or nothing."""
        relation = self.relation(wanted)
        if not self.driver.owns(wanted["Database"], wanted["Schema"]):
            return f"{relation} is outside the schemas of this run"
        try:
            schema = relation.without_identifier()
            if self.kind in ("postgres", "redshift"):
                schema = schema.include(database=False)
            self.rows(f"create schema if not exists {schema}")
            if key_of(wanted) in self.driver.loaded:
                self.rows(f"drop table if exists {relation}{' cascade' if self.kind == 'postgres' else ''}")
            self.rows(f"create table {relation} {definition}")
        except Exception as error:  # noqa: BLE001 - every adapter has its own classes
            return str(error)
        try:
            for values in inserts:
                self.rows(f"insert into {relation} values {values}")
        except Exception as error:  # noqa: BLE001
            self.rows(f"drop table {relation}")
            return str(error)
        return ""

    def type_of(self, portable: str) -> str:
        if portable == "decimal" and self.kind != "bigquery":
            return "decimal(28, 6)"
        return TYPES.get(self.kind, {}).get(portable, portable)

    def literal(self, value: Any, sql_type: str) -> str:
        if value is None:
            return "null"
        text = value if isinstance(value, str) else json.dumps(value)
        if self.kind in BACKSLASH_ESCAPES:
            text = text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n")
        else:
            text = text.replace("'", "''")
        return f"parse_json('{text}')" if sql_type == "variant" else f"cast('{text}' as {sql_type})"

    def columns(self, relations: list[Json]) -> dict[Key, list[tuple[str, str]]]:
        found: dict[Key, list[tuple[str, str]]] = {}
        if self.kind in CATALOGS:
            for *relation, name, sql_type in self.rows(CATALOGS[self.kind].format(schema=self.driver.schema)):
                found.setdefault(fold(*relation), []).append((name, sql_type))
            return found
        for wanted in relations:
            try:
                columns = self.adapter.get_columns_in_relation(self.relation(wanted))
            except Exception:  # noqa: BLE001 - some adapters raise for a table that does not exist
                columns = []
            found[key_of(wanted)] = [(column.name, column.dtype) for column in columns]
        return found


@contextlib.contextmanager
def connect(driver: Any) -> Iterator[Connection]:
    adapter = current_adapter()
    with adapter.connection_named("dbtship"):
        yield Connection(driver, adapter)


def as_text(value: Any) -> str:
    return NULL if value is None else str(value)


def query(driver: Any, statements: list[str]) -> list[Json]:
    answers: list[Json] = []
    with connect(driver) as connection:
        for statement in statements:
            try:
                answers.append({"rows": [[as_text(value) for value in row] for row in connection.rows(statement)]})
            except Exception as error:  # noqa: BLE001
                answers.append({"error": str(error)})
    return answers


def names(driver: Any, relations: list[Json]) -> list[str]:
    connection = Connection(driver, current_adapter())
    return [str(connection.relation(relation)) for relation in relations]


def attach(driver: Any, name: str) -> bool:
    quoted = Connection(driver, current_adapter()).quote(name.strip('"'))
    return "error" not in query(driver, [f"attach ':memory:' as {quoted}"])[0]


def copy(driver: Any, request: Json) -> str:
    with connect(driver) as connection:
        return connection.create(request["to"], f"as select * from {connection.relation(request['from'])}")


def load(driver: Any, request: Json) -> str:
    with connect(driver) as connection:
        upper = connection.kind == "snowflake"
        fields = request["fields"] or []
        columns = [f["Name"].upper() if upper and f["Name"].islower() else f["Name"] for f in fields]
        types = [connection.type_of(field["Type"]) for field in fields]
        definition = ", ".join(f"{connection.quote(name)} {types[i]}" for i, name in enumerate(columns))
        values = ", ".join(f"({', '.join(map(connection.literal, row, types))})" for row in request["rows"] or [])
        refusal = connection.create(request["to"], f"({definition})", *([values] if values else []))
        if not refusal:
            driver.loaded.add(key_of(request["to"]))
        return refusal


def inspect(driver: Any, relations: list[Json]) -> list[Json | None]:
    def describe(wanted: Json, columns: list[tuple[str, str]]) -> Json:
        described: list[Json] = [{"name": name, "type": sql_type} for name, sql_type in columns]
        counts = "".join(f", count({connection.quote(name)})" for name, _ in columns)
        try:
            ((rows, *values),) = connection.rows(f"select count(*){counts} from {connection.relation(wanted)}")
        except Exception as error:  # noqa: BLE001
            return {"columns": described, "error": str(error)}
        return {"columns": [{**c, "allNull": not values[i]} for i, c in enumerate(described)], "rows": int(rows)}

    with connect(driver) as connection:
        catalog = connection.columns(relations)
        return [describe(r, catalog[key_of(r)]) if catalog.get(key_of(r)) else None for r in relations]
