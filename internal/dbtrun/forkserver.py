"""Imports dbt once, and forks a worker for each session. It runs on Linux only.

A session is ordered with three descriptors: its channel, its output and its lifeline. When dbtship's
end of the lifeline closes, the worker's process group is killed, and its wait status is sent back.
"""

from __future__ import annotations

import array
import contextlib
import ctypes
import os
import select
import signal
import socket
import traceback

import worker
from driver import Driver

ORDERS = 3
PR_SET_PDEATHSIG = 1


def receive(orders: socket.socket) -> list[int]:
    descriptors = array.array("i")
    _, extras, _, _ = orders.recvmsg(1, socket.CMSG_LEN(3 * descriptors.itemsize), socket.MSG_CMSG_CLOEXEC)
    for _, _, data in extras:
        descriptors.frombytes(data)
    return list(descriptors)


def fork(driver: Driver, channel: int, output: int, foreign: list[int]) -> int:
    pid = os.fork()
    if pid:
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        os.close(channel)
        os.close(output)
        return pid
    try:
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(output, 1)
        os.dup2(output, 2)
        for descriptor in (output, *foreign):
            os.close(descriptor)
        worker.serve(driver, os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"))
    except BaseException:  # noqa: BLE001 - a worker must never return into the server's loop
        traceback.print_exc()
    finally:
        os._exit(1)


def end(pid: int) -> int:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitpid(pid, 0)[1]


def main() -> None:
    orders = socket.socket(fileno=ORDERS)
    driver = worker.prepare(forking=True)
    workers: dict[int, int] = {}
    signal.signal(signal.SIGTERM, lambda *_: orders.shutdown(socket.SHUT_RD))
    try:
        while True:
            for ready in select.select([ORDERS, *workers], [], [])[0]:
                if ready != ORDERS:
                    with socket.socket(fileno=ready) as ended, contextlib.suppress(OSError):
                        ended.sendall(b"%d" % end(workers.pop(ready)))
                elif order := receive(orders):
                    channel, output, lifeline = order
                    workers[lifeline] = fork(driver, channel, output, [ORDERS, lifeline, *workers])
                else:
                    return
    except BaseException:  # noqa: BLE001 - printed here, because the exit below is abrupt
        traceback.print_exc()
    finally:
        for pid in workers.values():
            end(pid)
        # Tearing dbt's modules down would take a noticeable time.
        os._exit(0)
