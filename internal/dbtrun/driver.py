"""Runs dbt's commands, and keeps the manifest between them. It reports what happened and decides nothing."""

from __future__ import annotations

import contextlib
import json
import os
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import hooks
import isolation
from tables import fold

Json = dict[str, Any]


@contextlib.contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def only_nodes(node_ids: list[str] | None) -> contextlib.AbstractContextManager[None]:
    """Narrows the selection by ID. dbt's own syntax would read names as patterns."""
    if node_ids is None:
        return contextlib.nullcontext()
    selector = import_module("dbt.graph.selector").NodeSelector
    select = selector.get_selected

    def get_selected(*args: Any, **kwargs: Any) -> Any:
        return select(*args, **kwargs).intersection(node_ids)

    return replaced(selector, "get_selected", get_selected)


def describe_file(thing: Any) -> Json | None:
    """Returns the package and path of a dbt node, block or source file."""
    file = getattr(thing, "file", thing)
    package = getattr(file, "package_name", None) or getattr(file, "project_name", None)
    path = getattr(file, "original_file_path", None)
    if isinstance(package, str) and isinstance(path, str):
        return {"package": package, "path": path.replace(os.sep, "/")}
    return None


def describe_exception(error: BaseException) -> Json:
    """Most of dbt's parse errors do not say whose file is at fault; the stack does."""
    suspects = [getattr(error, "node", None)]
    for frame, _ in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__", "").startswith("dbt.parser"):
            # Arguments are what a function works on, while its loop variables may be stale.
            code = frame.f_code
            names = {"node", "block", "source_file"} & set(code.co_varnames[: code.co_argcount])
            if code.co_name == "macro_depends_on":
                names = {"macro"}
            suspects += [frame.f_locals.get(name) for name in sorted(names)]
    file = next(filter(None, map(describe_file, suspects)), {})
    return {"message": str(error) or type(error).__name__, **file}


def describe_node(node: Any) -> Json:
    depends_on = getattr(node, "depends_on", None)
    test = getattr(node, "test_metadata", None)
    return {
        **(describe_file(node) or {}),
        "id": node.unique_id,
        "kind": str(node.resource_type),
        "name": node.name,
        "version": str(getattr(node, "version", None) or ""),
        "materialized": getattr(getattr(node, "config", None), "materialized", None),
        "relation": {
            "database": getattr(node, "database", None),
            "schema": getattr(node, "schema", None),
            "name": getattr(node, "identifier", None),
        },
        "parents": getattr(depends_on, "nodes", None),
        "macros": getattr(depends_on, "macros", None),
        "code": getattr(node, "raw_code", None) or getattr(node, "macro_sql", None),
        "test": test.name if test else None,
        "arguments": test and json.loads(json.dumps(test.kwargs, default=str, skipkeys=True), parse_constant=str),
        "relationName": getattr(node, "relation_name", None),
        "columns": [
            {"name": column.name, "dataType": column.data_type, "quote": column.quote}
            for column in getattr(node, "columns", {}).values()
        ],
        "column": getattr(node, "column_name", None),
        "attached": getattr(node, "attached_node", None),
    }


class Driver:
    def __init__(self) -> None:
        self.runner = import_module("dbt.cli.main").dbtRunner
        self.manifest: Any = None
        # It is in the name of each schema that may be written to, and empty when all may.
        self.schema = ""
        self.on_node_finished: Callable[[], None] = lambda: None
        self.loaded: set[tuple[str, ...]] = set()
        self.relations: dict[tuple[str, ...], Any] = {}
        self.missing_vars: list[Json] = []
        self.watch_vars(import_module("dbt.context.base").Var)
        self.watch_vars(import_module("dbt.context.providers").ParseVar)
        loader = import_module("dbt.parser.manifest").ManifestLoader
        loader.write_manifest_for_partial_parse = lambda _: None

    def watch_vars(self, var_class: Any) -> None:
        """While parsing, a missing var is None, and the error that follows does not name it."""
        original = var_class.get_missing_var

        def get_missing_var(var: Any, name: str) -> Any:
            self.missing_vars.append({"name": str(name), **(describe_file(var._node) or {})})
            return original(var, name)

        var_class.get_missing_var = get_missing_var

    def owns(self, database: str | None, schema: str | None) -> bool:
        return isolation.owns(self, database, schema)

    def parse(self, request: Json) -> Json:
        self.missing_vars.clear()
        self.manifest = None
        outcome = self.runner().invoke(request["args"])
        if outcome.exception is not None:
            return {"stop": describe_exception(outcome.exception), "missing": self.missing_vars}
        manifest = outcome.result
        if self.schema:
            isolation.move_sources(self, manifest)
        strays = isolation.strays(self, manifest)
        self.manifest = None if strays else manifest
        self.relations = {fold(n.database, n.schema, n.identifier): n for n in manifest.sources.values()}
        # Older versions of dbt lack some of these groups.
        groups = ("nodes", "sources", "unit_tests", "functions", "macros")
        nodes = [describe_node(n) for group in groups for n in getattr(manifest, group, {}).values()]
        return {"nodes": nodes, "strays": strays, "missing": self.missing_vars}

    def compile(self, request: Json) -> Json:
        """Compiles every node and its hooks."""
        runner = import_module("dbt.task.compile").CompileRunner
        original = runner.compile

        def with_hooks(self: Any, manifest: Any) -> Any:
            compiled = original(self, manifest)
            hooks.check(self.node, self.config, manifest)
            return compiled

        with replaced(runner, "compile", with_hooks):
            return self.compile_all(request)

    def compile_all(self, request: Json) -> Json:
        """Compiles every node, where dbt would stop at the first that fails."""
        task = import_module("dbt.task.compile").CompileTask
        with contextlib.ExitStack() as stack:
            stack.enter_context(replaced(task, "raise_on_first_error", lambda _: False))
            stack.enter_context(replaced(task, "MARK_DEPENDENT_ERRORS_STATUSES", []))
            return self.invoke(request)

    def render(self, request: Json) -> Json:
        """Returns the SQL of the nodes that compile, and leaves the manifest as it was."""
        nodes = self.manifest.nodes if self.manifest else {}
        before = {
            key: {**vars(node), "extra_ctes": list(getattr(node, "extra_ctes", []))} for key, node in nodes.items()
        }
        compiled = [r["id"] for r in self.compile_all(request).get("results", []) if r["status"] == "success"]
        # dbt reports nothing of an ephemeral model that compiles.
        compiled += [key for key in request["only"] if nodes and nodes[key].is_ephemeral_model and nodes[key].compiled]
        rendered = {key: nodes[key].compiled_code for key in compiled}
        for key, node in nodes.items():
            node.__dict__ = before[key]
        return rendered

    def invoke(self, request: Json) -> Json:
        if self.manifest is None:
            # dbt would parse by itself, and then write wherever the project says.
            return {"stop": {"message": "The project has not been parsed, or would write outside the run's schemas."}}
        # Events outlive an exception in an on-run-end hook, which dbt's results do not.
        results: dict[str, Json] = {}
        exceptions: dict[str, str] = {}

        def record(node_id: str, result: Any) -> None:
            results[node_id] = {
                "id": node_id,
                "status": str(result.status),
                "message": result.message,
            }

        def on_event(event: Any) -> None:
            if event.info.name == "NodeFinished":
                record(event.data.node_info.unique_id, event.data.run_result)
                self.on_node_finished()
            elif event.info.name == "GenericExceptionOnRun":
                exceptions.setdefault(event.data.unique_id, event.data.exc)

        with only_nodes(request["only"]):
            outcome = self.runner(self.manifest, [on_event]).invoke(request["args"])
        for result in getattr(outcome.result, "results", []):
            if hasattr(result, "node"):
                record(result.node.unique_id, result)
        for node_id, result in results.items():
            if result["status"] == "error":
                # A microbatch model's result says only "ERROR".
                result["message"] = exceptions.get(node_id, result["message"])
                result["sql"] = getattr(self.manifest.nodes.get(node_id), "compiled_code", None)
        stop = outcome.exception and describe_exception(outcome.exception)
        return {"results": list(results.values()), "stop": stop}
