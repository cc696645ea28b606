"""What the shims know of the session, and of the node that is running."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import shim_dialect

# A shim's kind and name.
Use = tuple[str, str]


@dataclass
class Session:
    # The adapter type, or nothing while shims are off.
    warehouse: str = ""
    # The warehouses that the package's repository names.
    declared: list[str] = field(default_factory=list)
    # What target.type is for the whole project, if not the truth.
    pose: str = ""
    # By node ID; what parsing needed is under the empty ID.
    used: dict[str, set[Use]] = field(default_factory=dict)
    # An ephemeral model is compiled once, and not by each model that it becomes part of.
    ephemeral: dict[str, Attempt] = field(default_factory=dict)
    # By package, the dialect that its code has signs of.
    guessed: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Attempt:
    """One run of a node or a hook."""

    node: Any
    manifest: Any
    # The warehouse whose macros and branches it takes.
    pose: str
    # A first attempt gives way to the package's own code for Postgres before its SQL is mended.
    first: bool = False
    # Whether it may take, and whether it took, a Postgres macro for an empty default.
    fills_empty: bool = True
    filled: bool = False
    used: set[Use] = field(default_factory=set)
    # For each dispatch that ended at a package's default, a way to find another warehouse's macro.
    defaults: list[Callable[[str], Any]] = field(default_factory=list)
    # The names that dbt quoted, and the last statement that failed.
    quoted: set[str] = field(default_factory=set)
    sql: str = ""

    def parts(self) -> list[Attempt]:
        """Returns the attempt and those of the ephemeral models in its SQL."""
        inlined = shim_dialect.inlined(self.manifest, self.node)
        return [self, *(session.ephemeral[n.unique_id] for n in inlined if n.unique_id in session.ephemeral)]

    def branching_code(self) -> str:
        codes = map(shim_dialect.code_of, shim_dialect.inlined(self.manifest, self.node))
        return "\n".join(filter(shim_dialect.ASKS_WAREHOUSE.search, codes))

    def branches_for(self, warehouse: str) -> bool:
        return bool(re.search(f"""['"]{re.escape(warehouse)}['"]""", self.branching_code()))

    def has_code_for(self, warehouse: str) -> bool:
        if warehouse in (self.pose, session.warehouse):
            return False
        return any(find(warehouse) for part in self.parts() for find in part.defaults) or self.branches_for(warehouse)

    def dialects(self) -> list[str]:
        """Returns the dialects that its SQL may be in, the likeliest first."""
        macros = {name for part in self.parts() for kind, name in part.used if kind == "macro"}
        taken = {self.pose, *(name.split(".", 2)[2].partition("__")[0] for name in macros)}
        package = self.node.package_name
        if not session.declared and package not in session.guessed:
            session.guessed[package] = shim_dialect.written_for(self.manifest, package)[:1]
        known = session.declared or session.guessed[package]
        return list(dict.fromkeys(d for among in (taken, known) for d in shim_dialect.DIALECTS if d in among))


class Current(threading.local):
    attempt: Attempt | None = None
    # dbt runs the SQL that a hook returns after the hook's attempt has ended.
    hook: Attempt | None = None
    transaction: Any = None


session = Session()
current = Current()
