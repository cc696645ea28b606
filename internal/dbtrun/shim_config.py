"""Replaces the configs of a node that only another adapter understands."""

from __future__ import annotations

import contextlib
import csv
import re
from pathlib import Path
from typing import Any

LAYOUT = ("partition_by", "cluster_by", "sort_by")

# By node ID, the last partition_by that was ignored. An incremental strategy may need it in a later run.
partitions: dict[str, Any] = {}


def beforehand(node: Any, warehouse: str) -> dict[str, Any]:
    """Returns new values for the configs whose harm no error would tell of."""
    if warehouse != "duckdb":
        return {}
    config = node.config
    if str(node.resource_type) == "seed":
        types = config.get("column_types") or {}
        # A float has four bytes in DuckDB, and eight in the warehouses that it stands in for.
        floats = [name for name, sql_type in types.items() if str(sql_type).lower() == "float"]
        if floats and loses_digits(node, floats):
            return {"column_types": {**types, **dict.fromkeys(floats, "double")}}
    # dbt keeps the error of a batch to itself.
    elif config.get("incremental_strategy") == "microbatch":
        return {key: None for key in ("partition_by", "unique_key") if config.get(key)}
    return {}


def loses_digits(seed: Any, columns: list[str]) -> bool:
    """Four bytes are sure to keep six digits."""
    path = Path(seed.root_path, seed.original_file_path)
    with contextlib.suppress(OSError, ValueError, csv.Error), path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter=seed.config.get("delimiter") or ",")
        return any(len((row.get(name) or "").replace(".", "").lstrip("-0")) > 6 for row in rows for name in columns)
    return False


def replacements(node: Any, error: str) -> dict[str, Any]:
    """Returns new values for the configs that the error is about."""
    config = node.config
    if str(node.resource_type) == "unit_test":
        return {}
    if str(node.resource_type) == "seed":
        if "syntax error" in error and not config.get("quote_columns"):
            return {"quote_columns": True}
        # dbt-duckdb has DuckDB read the file itself, which is stricter than dbt's own loader.
        return {"fast": False} if re.search("CSV|Conversion Error|sniffing", error) and config.get("fast", True) else {}
    if "incremental strategy" in error and config.get("incremental_strategy") in (
        "insert_overwrite",
        "replace_where",
        "merge",
    ):
        partition = config.get("partition_by") or partitions.get(node.unique_id)
        key = partition.get("field") if isinstance(partition, dict) else partition
        if config.get("incremental_strategy") != "insert_overwrite" or not key:
            key = config.get("unique_key")
        return {"incremental_strategy": "delete+insert", "unique_key": key}
    if re.search("No materialization '.*' was found|materialized.view.* not (been )?implemented", error):
        return (
            {"materialized": "table"}
            if config.get("materialized") in ("materialized_view", "dynamic_table", "streaming_table")
            else {}
        )
    if "partition_by" in error and config.get("partition_by"):
        partitions[node.unique_id] = config.get("partition_by")
    return {key: None for key in LAYOUT if key in error and config.get(key) is not None}
