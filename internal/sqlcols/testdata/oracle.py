"""Says which columns DuckDB gives each query when it builds a table from it.

Reads {"setup": [...], "queries": [...]} and prints one answer for each query.
"""

import json
import sys

import duckdb


def describe(connection: duckdb.DuckDBPyConnection, query: str) -> dict[str, object]:
    try:
        connection.execute(f"create or replace table result as (\n{query}\n)")
    except duckdb.Error as error:
        return {"error": str(error)}
    result = connection.table("result")
    return {"names": result.columns, "types": [str(kind) for kind in result.types]}


def main() -> None:
    request = json.load(sys.stdin)
    connection = duckdb.connect(config={"enable_external_access": False, "threads": 1})
    for statement in request["setup"]:
        connection.execute(statement)
    json.dump([describe(connection, query) for query in request["queries"]], sys.stdout)


if __name__ == "__main__":
    main()
