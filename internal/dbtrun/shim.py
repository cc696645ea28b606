"""Lets code that was written for another warehouse run on DuckDB or Postgres.

A node first runs as it is. Only if it fails is it tried again: without the
configs of other adapters, with the macros and branches that the package has for
another warehouse, or with its SQL mended. So what a node gets depends on its
own code alone, and is the same in every build.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

import shim_config
import shim_dialect
import shim_macros
import shim_sqlglot
import shim_syntax
import tables
from shim_state import Attempt, Use, current, session
from shim_statement import Repair, Transaction, progress
from shim_text import masked

Json = dict[str, Any]


def enable(_driver: Any, policy: Json) -> None:
    session.warehouse, session.declared, session.pose = policy["Warehouse"], policy["Declared"] or [], policy["Pose"]
    for known in (session.used, session.ephemeral, session.guessed):
        known.clear()
    if session.warehouse:
        install()


def report(_driver: Any, _argument: None) -> list[Json]:
    used = session.used
    return [{"node": node, "kind": kind, "name": name} for node in sorted(used) for kind, name in sorted(used[node])]


def query(driver: Any, request: Json) -> list[Json]:
    """Runs statements that hold a node's SQL. This is a trial, so what it uses is not reported."""
    refusal = import_module("dbt.exceptions").DbtRuntimeError

    def execute(sql: str) -> Json:
        (answer,) = tables.query(driver, [sql])
        if "error" in answer:
            raise refusal(answer["error"])
        return answer

    def mended(sql: str) -> Any:
        try:
            return execute(sql)
        except refusal as error:
            if not session.warehouse or not shim_dialect.may_be_dialect(str(error), sql):
                raise
            attempt = Attempt(driver.manifest.nodes[request["node"]], driver.manifest, session.pose)
            return Repair(attempt, sql, sql, execute).run(error)

    answers = []
    for sql in request["statements"] or []:
        try:
            answers.append(mended(sql))
        except refusal as error:
            answers.append({"error": error.msg})
    return answers


def wrap(module: str, owner: str, name: str, wrapper: Callable[..., Any]) -> None:
    cls = getattr(import_module(module), owner)
    original = getattr(cls, name)

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs) if session.warehouse else original(*args, **kwargs)

    setattr(cls, name, method)


@functools.cache
def install() -> None:
    providers = "dbt.context.providers"
    wrap("dbt.task.base", "BaseRunner", "compile_and_execute", run_node)
    wrap("dbt.task.run", "RunTask", "get_hook_sql", render_hook)
    wrap(providers, "BaseDatabaseWrapper", "dispatch", shim_macros.dispatch)
    wrap(providers, "BaseDatabaseWrapper", "type", lambda original, db: shim_macros.pose() or original(db))
    wrap("dbt.config.profile", "Profile", "to_target_dict", lambda original, p: shim_macros.Target(original(p)))
    wrap("dbt.adapters.sql.connections", "SQLConnectionManager", "add_query", add_query)
    wrap(providers, "RuntimeDatabaseWrapper", "__getattr__", watch_quotes)


def watch_quotes(original: Any, db: Any, name: str) -> Any:
    """In BigQuery's SQL, only this tells a name that dbt quoted from a string."""
    member, attempt = original(db, name), current.attempt
    if name != "quote" or attempt is None:
        return member

    def quote(identifier: Any) -> Any:
        attempt.quoted.add(str(identifier))
        return member(identifier)

    return quote


def run_node(original: Any, runner: Any, manifest: Any, ctx: Any) -> Any:
    result, attempt = try_in_turn(runner.node, manifest, lambda: original(runner, manifest, ctx))
    if runner.node.is_ephemeral_model:
        session.ephemeral[runner.node.unique_id] = attempt
    return result


def render_hook(original: Any, task: Any, adapter: Any, hook: Any, *args: Any, **kwargs: Any) -> Any:
    sql, current.hook = try_in_turn(hook, task.manifest, lambda: original(task, adapter, hook, *args, **kwargs))
    current.hook.first = False
    return sql


def try_in_turn(node: Any, manifest: Any, run: Callable[[], Any]) -> tuple[Any, Attempt]:
    """Returns what the first attempt that works gives, or raises the error of the one that got furthest."""
    configs = reconfigure(node, shim_config.beforehand(node, session.warehouse))
    first = chosen = Attempt(node, manifest, session.pose, first=True)
    result, error = run_attempt(first, run, configs)
    if error is not None:
        original = error
        for attempt in later_attempts(first, str(error)):
            forget_compiled(attempt)
            result, failure = run_attempt(attempt, run, configs)
            if failure is None or progress(failure, original) > progress(error, original):
                chosen, error = attempt, failure
            if error is None:
                break
        if chosen is not first:
            forget_compiled(chosen, keep=node)
    if chosen.pose and chosen.branches_for(chosen.pose):
        chosen.used.add(("branch", chosen.pose))
    chosen.used |= configs | session.used.get(node.unique_id, set())
    session.used[node.unique_id] = chosen.used
    if error is not None:
        raise error
    return result, chosen


def run_attempt(attempt: Attempt, run: Callable[[], Any], configs: set[Use]) -> tuple[Any, Exception | None]:
    outer, current.attempt = current.attempt, attempt
    unreadable = None
    try:
        while True:
            try:
                return run(), None
            except Exception as error:  # noqa: BLE001 - Jinja lets errors of any class through
                # dbt's list of relations knows nothing of a rollback.
                if current.transaction and any("rename to" in sql for sql, _ in current.transaction.statements):
                    tables.current_adapter().cache.clear()
                changes = shim_config.replacements(attempt.node, str(error))
                if not changes:
                    configs.discard(("config", "fast"))
                    return None, unreadable or error
                # If neither loader reads a seed, DuckDB's error is the one that names the line.
                unreadable = error if "fast" in changes else unreadable
                configs |= reconfigure(attempt.node, changes)
                forget_compiled(attempt)
    finally:
        current.attempt = outer


def reconfigure(node: Any, changes: Json) -> set[Use]:
    for key, value in changes.items():
        node.config[key] = value
    # A new strategy comes with its key.
    return {("config", key) for key in changes if key != "unique_key" or "incremental_strategy" not in changes}


def later_attempts(first: Attempt, error: str) -> list[Attempt]:
    def posing(warehouse: str, fills_empty: bool = True) -> Attempt:
        return Attempt(first.node, first.manifest, warehouse, fills_empty=fills_empty)

    attempts: list[Attempt] = []
    name = re.escape(shim_dialect.missing_name(error))
    in_a_branch = name and re.search(rf"(?i)\b(as|set)\s+{name}\b|\b{name}\s+as\s*\(", first.branching_code())
    if in_a_branch or (shim_dialect.may_be_dialect(error, first.sql) and not is_slip(first, error)):
        provided_for = first.pose or first.branches_for(session.warehouse)
        if first.has_code_for("postgres"):
            attempts += map(posing, ["postgres", first.pose] if first.sql else ["postgres"])
        elif not provided_for and (in_a_branch or not first.sql or "syntax error" in error):
            # Nothing was meant for this warehouse: the default refuses, or the branches leave a gap.
            others = filter(first.has_code_for, (*session.declared, *shim_dialect.DIALECTS))
            attempts += map(posing, list(others)[:1])
    # An empty default may be all that a model needs, while a hook that does nothing would only seem to work.
    if first.filled and str(first.node.resource_type) != "operation":
        attempts.append(posing(first.pose, fills_empty=False))
    return attempts


def is_slip(first: Attempt, error: str) -> bool:
    """What is wrong in every dialect must not be hidden by another warehouse's code."""
    if function := shim_dialect.missing_function(error):
        return "with name" in error and shim_sqlglot.available() and shim_sqlglot.is_misspelt(function)
    # A branch that was not taken may hold the other bracket, and quotes with escapes differ by dialect.
    sql = masked(first.sql)
    is_plain = not first.branching_code() and not re.search(r"\\['\"]|\$\$|#|//", first.sql)
    return "syntax error" in error and is_plain and sql.count("(") != sql.count(")")


def forget_compiled(attempt: Attempt, keep: Any = None) -> None:
    """dbt keeps what it compiled for a node and for the ephemeral models in it."""
    for node in shim_dialect.inlined(attempt.manifest, attempt.node):
        if node is not keep and "extra_ctes" in vars(node):
            node.compiled, node.extra_ctes_injected, node.extra_ctes = False, False, []


def add_query(
    original: Any, connections: Any, sql: str, auto_begin: bool = True, bindings: Any = None, *args: Any, **kwargs: Any
) -> Any:
    connection = connections.get_thread_connection()
    if current.transaction is None or current.transaction.connection is not connection:
        current.transaction = Transaction(connection)
    transaction = current.transaction
    transaction.before_statement(auto_begin)
    if sql in ("BEGIN", "COMMIT"):
        return original(connections, sql, auto_begin, bindings, *args, **kwargs)

    def execute(sql: str) -> Any:
        is_open = transaction.open
        try:
            result = original(connections, sql, auto_begin, bindings, *args, **kwargs)
        finally:
            # dbt may have sent a BEGIN through here meanwhile.
            transaction.open = is_open
        transaction.statements.append((sql, bindings))
        return result

    def execute_again(sql: str) -> Any:
        transaction.restore()
        return execute(sql)

    attempt, hook = current.attempt, current.hook
    body = getattr(attempt and attempt.node, "compiled_code", None) or ""
    if attempt and session.warehouse == "duckdb" and str(attempt.node.resource_type) == "model":
        named = shim_syntax.with_named_columns(sql, body)
        if named != sql:
            attempt.used.add(("syntax", "cast_name"))
            sql, body = named, shim_syntax.with_named_columns(body, body)
    try:
        return execute(sql)
    except Exception as error:
        if attempt is None and hook and (hook.node.compiled_code or "").strip() in sql:
            attempt = hook
        if attempt is None:
            raise
        attempt.sql = sql
        if bindings or not shim_dialect.may_be_dialect(str(error), sql):
            raise
        if attempt.first and attempt.has_code_for("postgres"):
            raise
        return Repair(attempt, sql, body, execute_again).run(error)
