"""Serves one session: one JSON request a line in, one JSON reply a line out, after `{}` for each finished node."""

from __future__ import annotations

import gc
import json
import os
import queue
import signal
import sys
import tempfile
import threading
from importlib import import_module
from typing import Any, BinaryIO

import confine
import shortcuts
from driver import Driver


def prepare(forking: bool) -> Driver:
    """Does all that is the same for every session."""
    # Nearly all that dbt allocates stays alive, so frequent collections only cost time.
    gc.disable()
    shortcuts.import_dbt()
    if forking:
        shortcuts.anticipate()
    driver = Driver()
    gc.freeze()
    gc.set_threshold(2_000_000)
    gc.enable()
    return driver


def read_ahead(requests: BinaryIO, lines: queue.SimpleQueue[bytes]) -> None:
    """The requests end when dbtship does, however it ends and whatever dbt is doing."""
    for line in requests:
        lines.put(line)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def serve(driver: Driver, requests: BinaryIO, replies: BinaryIO) -> None:
    setup = json.loads(requests.readline())
    os.chdir(setup["home"])
    if setup["policy"]:
        confine.apply(setup["policy"])
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=read_ahead, args=(requests, lines), daemon=True).start()
    os.environ.update(entry.split("=", 1) for entry in setup["env"])
    tempfile.tempdir = None
    driver.schema = setup["schema"]
    sending = threading.Lock()

    def send(message: dict[str, Any]) -> None:
        with sending:
            replies.write(json.dumps(message).encode() + b"\n")
            replies.flush()

    driver.on_node_finished = lambda: send({})
    while True:
        request = json.loads(lines.get())
        module, function = request["function"].split(".")
        owner = Driver if module == "driver" else import_module(module)
        send({"reply": getattr(owner, function)(driver, request["argument"])})


def main() -> None:
    # Whatever dbt or a package prints must not reach the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(prepare(forking=False), sys.stdin.buffer, replies)
