"""Imports dbt, and spares it work whose result is already known or never used.

Each shortcut leaves the manifest, the SQL and the results as they were. They lean on dbt's
insides, so only the line of dbt that dbtship pins gets them.
"""

from __future__ import annotations

import contextlib
import functools
import importlib.metadata
import multiprocessing.context
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

KNOWN = {"dbt-core": "1.11.", "mashumaro": "3.14"}

# Debug events that come several to a node, and that only a log would read.
UNREAD_EVENTS = {
    "dbt.adapters.events.types": "ConnectionUsed ConnectionReused ConnectionClosed NewConnection NewConnectionOpening"
    " SQLQuery SQLQueryStatus SQLCommit CacheAction CacheDumpGraph AdapterEventDebug",
    "dbt.events.types": "NodeStart NodeCompiling NodeExecuting WritingInjectedSQLForNode LogStartLine",
}
VALIDATED_CLASSES = {
    "dbt.contracts.project": "Project ProjectFlags PackageConfig",
    "dbt.contracts.graph.unparsed": "UnparsedModelUpdate UnparsedSourceDefinition",
    "dbt.contracts.graph.nodes": "ModelNode SeedNode GenericTestNode",
    "dbt.artifacts.resources": "ModelConfig SeedConfig TestConfig SourceConfig",
}


def around(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a function or method with one that gets the original first."""

    def replace(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))

    return replace


def is_known() -> bool:
    return all(importlib.metadata.version(name).startswith(prefix) for name, prefix in KNOWN.items())


def import_dbt() -> None:
    # dbt only ever has threads. Locks for processes would start a helper process and outlive a kill.
    spawning: Any = multiprocessing.context.SpawnContext
    spawning.Lock, spawning.RLock = staticmethod(threading.Lock), staticmethod(threading.RLock)
    if not is_known():
        import_module("dbt.cli.main")
        return
    generate_serializers_on_demand()
    import_module("dbt.cli.main")
    remember_jinja()
    build_namespaces_quickly()
    drop_unread_output()
    remember_constants()


class Postponed:
    """Stands for a method of a class until it is first looked up, and then has it generated."""

    def __init__(self, owner: type, name: str, generate: Callable[[], None]) -> None:
        self.owner, self.name, self.generate = owner, name, generate

    def __get__(self, instance: Any, kind: Any = None) -> Any:
        self.generate()
        return vars(self.owner)[self.name].__get__(instance, kind)


def generate_serializers_on_demand() -> None:
    """mashumaro generates four methods for each of dbt's 300 classes, of which a run uses few."""
    mixin = import_module("mashumaro.mixins.dict")

    def postpone(direction: str, original: Any, cls: type, **options: Any) -> None:
        public = f"{direction}_{options.get('format_name', 'dict')}"
        for name in (public, f"__mashumaro_{public}__"):
            setattr(cls, name, Postponed(cls, name, lambda: original(cls, **options)))

    around(mixin, "compile_mixin_packer")(functools.partial(postpone, "to"))
    around(mixin, "compile_mixin_unpacker")(functools.partial(postpone, "from"))

    # To write a field's default into a JSON schema, mashumaro generates a class.
    @around(import_module("mashumaro.jsonschema.schema"), "_default")
    def _(original: Any, kind: Any, value: Any, config: Any) -> Any:
        return value if value is None or type(value) in (bool, int, str) else original(kind, value, config)


def remember_jinja() -> None:
    """dbt parses every macro twice, and compiles a model's Jinja each time it renders it."""
    environment = import_module("dbt_common.clients.jinja").MacroFuzzEnvironment
    trees: dict[str, Any] = {}
    programs: dict[tuple[type, str], Any] = {}

    @around(environment, "parse")
    def _(original: Any, env: Any, source: str) -> Any:
        if source not in trees:
            tree = trees[source] = original(env, source)
            tree.__dict__["find_all"] = remembering(tree.find_all)
        return trees[source]

    @around(environment, "compile")
    def _(original: Any, env: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
        if args or kwargs or not isinstance(source, str):
            return original(env, source, *args, **kwargs)
        if (type(env), source) in programs:
            return programs[type(env), source]
        # Environments of one class differ only in what is undefined, which matters if a constant is.
        undefined, met = env.undefined, []

        def watch(*args: Any, **kwargs: Any) -> Any:
            met.append(True)
            return undefined(*args, **kwargs)

        env.undefined = watch
        try:
            program = original(env, source)
        finally:
            env.undefined = undefined
        if not met:
            programs[type(env), source] = program
        return program


def remembering(find_all: Any) -> Callable[[Any], Any]:
    found = functools.cache(lambda kind: tuple(find_all(kind)))
    return lambda kind: iter(found(kind))


def build_namespaces_quickly() -> None:
    """Every node, hook and adapter call gets a callable for each of some thousand macros."""
    macros = import_module("dbt.context.macros")
    generator, new = macros.MacroGenerator, object.__new__

    def add_macros(builder: Any, package: Any, ctx: Any) -> None:
        node, stack, made = builder.node, builder.thread_ctx, {}
        for macro in package:
            made[macro.name] = one = new(generator)
            one.context, one.macro, one.node, one.stack = ctx, macro, node, stack
        if not made:
            return
        name = macro.package_name
        if name in builder.internal_package_names:
            builder.internal_packages[name] = made
            return
        builder.packages[name] = made
        if name == builder.search_package:
            builder.locals.update(made)
        elif name == builder.root_package:
            builder.globals.update(made)

    macros.MacroNamespaceBuilder.add_macros = add_macros
    context = import_module("dbt.context.manifest").ManifestContext

    @around(context, "to_dict")
    def _(original: Any, self: Any) -> Any:
        if type(self.namespace) is not macros.MacroNamespace:
            return original(self)
        flat = super(context, self).to_dict()
        for layer in reversed(list(self.namespace._search_order())):
            flat.update(layer)
        return flat


def drop_unread_output() -> None:
    nodes: Any = import_module("dbt.contracts.graph.nodes")
    nodes.write_file = nodes.make_directory = lambda *_: None
    # dbt reads the source of its whole stack in order to note who declared a flag.
    import_module("dbt_common.behavior_flags").BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")

    unread = {getattr(import_module(m), name, None) for m, names in UNREAD_EVENTS.items() for name in names.split()}
    for event in filter(None, unread):
        event.__init__ = lambda *_, **__: None

    @around(import_module("dbt_common.events.event_manager").EventManager, "fire_event")
    def _(original: Any, manager: Any, e: Any, *args: Any, **kwargs: Any) -> None:
        if type(e) not in unread:
            original(manager, e, *args, **kwargs)


def remember_constants() -> None:
    # agate builds a locale's date patterns for every table, so for every statement's result.
    dates: Any = import_module("parsedatetime")
    dates.Constants = functools.cache(dates.Constants)
    plugins = import_module("dbt.plugins.manager").PluginManager
    plugins.get_prefixed_modules = staticmethod(functools.cache(plugins.get_prefixed_modules))


def anticipate() -> None:
    """Does, before sessions are forked, what each would have to do. It must start no thread and open no database."""
    with contextlib.suppress(ImportError):
        import_module("dbt.adapters.duckdb")
    for task in ("build", "compile", "seed", "test"):
        import_module("dbt.task." + task)
    if not is_known():
        return
    for module, names in VALIDATED_CLASSES.items():
        for name in names.split():
            getattr(import_module(module), name).json_schema()
    jinja, call = import_module("dbt_common.clients.jinja"), import_module("jinja2.nodes").Call
    for file in Path(import_module("dbt.include.global_project").PACKAGE_PATH).rglob("*.sql"):
        kinds = {"macro", "materialization", "test", "data_test"}
        for block in jinja.extract_toplevel_blocks(file.read_text(encoding="utf-8").strip(), kinds, False):
            jinja.parse(block.full_block).find_all(call)
