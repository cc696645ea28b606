"""Imports dbt and spares it work whose result is known or never used."""

from __future__ import annotations

import multiprocessing.context
import threading
from importlib import import_module
from typing import Any


def import_dbt() -> None:
    # dbt only ever has threads. Locks for processes would start a helper process and outlive a kill.
    spawning: Any = multiprocessing.context.SpawnContext
    spawning.Lock, spawning.RLock = staticmethod(threading.Lock), staticmethod(threading.RLock)
    import_module("dbt.cli.main")
