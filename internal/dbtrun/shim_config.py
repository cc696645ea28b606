"""Replaces the configs of a node that only another adapter understands."""

from __future__ import annotations

import re
from typing import Any

LAYOUT = ("partition_by", "cluster_by", "sort_by")


def replacements(node: Any, error: str) -> dict[str, Any]:
    """Returns new values for the configs that the error is about."""
    config = node.config
    if str(node.resource_type) == "seed":
        # dbt-duckdb has DuckDB read the file itself, which is stricter than dbt's own loader.
        return {"fast": False} if re.search("CSV|Conversion Error|sniffing", error) and config.get("fast", True) else {}
    if "incremental strategy" in error and config.get("incremental_strategy") in ("insert_overwrite", "replace_where", "merge"):
        partition = config.get("partition_by")
        key = partition.get("field") if isinstance(partition, dict) else partition
        if config.get("incremental_strategy") != "insert_overwrite" or not key:
            key = config.get("unique_key")
        return {"incremental_strategy": "delete+insert", "unique_key": key}
    if re.search("No materialization '.*' was found|materialized.view.* not (been )?implemented", error):
        return {"materialized": "table"} if config.get("materialized") in ("materialized_view", "dynamic_table", "streaming_table") else {}
    return {key: None for key in LAYOUT if key in error and config.get(key) is not None}
