"""Keeps a session on a user's warehouse inside schemas of its own: those whose names hold driver.schema."""

from __future__ import annotations

import re
import zlib
from typing import Any

import tables

# Postgres cuts longer names short, and so might cut off what makes a schema ours.
LONGEST_NAME = 63
SYSTEM_SCHEMAS = {"information_schema", "pg_catalog"}


def in_own_database(database: str | None) -> bool:
    return not database or tables.fold(database) == tables.fold(tables.current_adapter().config.credentials.database)


def owns(driver: Any, database: str | None, schema: str | None) -> bool:
    return not driver.schema or (in_own_database(database) and driver.schema in (schema or "")[:LONGEST_NAME].lower())


def move_sources(driver: Any, manifest: Any) -> None:
    adapter = tables.current_adapter()
    for source in manifest.sources.values():
        if owns(driver, source.database, source.schema) or source.schema.lower() in SYSTEM_SCHEMAS:
            continue
        place = [source.schema] if in_own_database(source.database) else [source.database, source.schema]
        schema = re.sub(r"[^a-z0-9_]", "_", "_".join([driver.schema, *tables.fold(*place)]))
        if len(schema) > LONGEST_NAME:
            schema = f"{schema[: LONGEST_NAME - 8]}{zlib.crc32(schema.encode()):08x}"
        source.database, source.schema = adapter.config.credentials.database, schema
        source.relation_name = str(adapter.Relation.create_from(adapter.config, source))
    manifest.build_flat_graph()


def strays(driver: Any, manifest: Any) -> list[str]:
    """Returns the IDs of the nodes that dbt would write elsewhere. A test is relational if it stores failures."""
    written = [node for node in manifest.nodes.values() if node.is_relational and not node.is_ephemeral_model]
    written += getattr(manifest, "functions", {}).values()
    return sorted(node.unique_id for node in written if not owns(driver, node.database, node.schema))


def drop(driver: Any, _: None) -> str:
    """Drops the session's schemas, and returns the warehouse's refusal, or nothing."""
    try:
        with tables.connect(driver) as connection:
            adapter = connection.adapter
            if connection.kind == "postgres":
                # The server goes on with a killed client's statement, and keeps its locks.
                connection.rows(
                    "select pg_terminate_backend(pid) from pg_stat_activity"
                    f" where application_name = '{driver.schema}' and pid <> pg_backend_pid()"
                )
            database = adapter.config.credentials.database

            def ours() -> list[str]:
                return [schema for schema in adapter.list_schemas(database) if driver.schema in schema.lower()]

            for schema in ours():
                relation = connection.relation({"Database": database or "", "Schema": schema, "Name": ""})
                adapter.drop_schema(relation.quote(schema=True))
            return ", ".join(f"{schema} is still there" for schema in ours())
    except Exception as error:  # noqa: BLE001 - every adapter has its own classes
        return str(error)
