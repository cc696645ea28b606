"""Loads dbtship's modules from the first line of standard input, and runs the one named as the argument."""

from __future__ import annotations

import importlib.machinery
import json
import sys
from types import ModuleType

SOURCES: dict[str, str] = json.loads(sys.stdin.buffer.readline())


class Embedded:
    def find_spec(self, name: str, path: object, target: object = None) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name in SOURCES else None  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(SOURCES[module.__name__], f"<dbtship {module.__name__}>", "exec"), module.__dict__)  # noqa: S102


sys.meta_path.insert(0, Embedded())
importlib.import_module(sys.argv[1]).main()
