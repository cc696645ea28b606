"""Finds what a node's hooks need and the project lacks. dbt itself renders them only when it builds."""

from __future__ import annotations

import copy
import re
from importlib import import_module
from typing import Any

import shim_dialect


def check(node: Any, config: Any, manifest: Any) -> None:
    """Raises dbt's error for a macro or a var that is missing."""
    hooks = [hook.sql for key in ("pre_hook", "post_hook") for hook in getattr(node.config, key, ())]
    if not hooks or node.is_ephemeral_model:
        return
    providers = import_module("dbt.context.providers")
    # The parser's context keeps a hook away from the warehouse, but it writes to the node.
    twin = copy.deepcopy(node)
    settings = import_module("dbt.context.context_config").ContextConfig(
        config, node.fqn, node.resource_type, node.package_name
    )
    context = providers.generate_parser_model_context(twin, config, manifest, settings)
    context["var"] = providers.RuntimeVar(context, config, twin)
    code = "\n".join([*hooks, *map(shim_dialect.code_of, shim_dialect.inlined(manifest, node))])
    for hook in hooks:
        try:
            import_module("dbt.clients.jinja").get_rendered(hook, context, twin)
        except Exception as error:
            if "Required var" in str(error) or lacks_macro(str(error), code):
                raise


def lacks_macro(error: str, code: str) -> bool:
    """A name that the code sets, or that it does not call, may be undefined only because no query ran."""
    name = shim_dialect.first_group(r"'(\w+)' is undefined", error)
    is_called = re.search(rf"\b{name}(\.\w+)?\s*\(", code)
    return bool(name and is_called and not re.search(rf"\b(set|for)\s[\w\s,]*\b{name}\b", code))
