"""Applies the policy that dbtship chose to this process and all that it starts. It runs on Linux only."""

from __future__ import annotations

import ctypes
import json
import os
import signal
import stat
import struct
import sys
from typing import Any

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
RULE_PATH_BENEATH = 1
# Landlock refuses the other rights for anything but a folder.
FILE_RIGHTS = 0x1C007
PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS = 1, 38
CAPABILITY_VERSION = 0x20080522


def call(function: str, *args: Any) -> int:
    words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"cannot confine dbt: {function}: {os.strerror(ctypes.get_errno())}")
    return result


def restrict(rules: dict[str, Any]) -> None:
    attributes = struct.pack("=QQQ", rules["handled"], 0, rules["scoped"])
    ruleset = call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules["granted"].items():
        try:
            place = os.open(path, getattr(os, "O_PATH"))  # noqa: B009 - only Linux has it
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(place).st_mode):
            rights &= FILE_RIGHTS
        call("syscall", ADD_RULE, ruleset, RULE_PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
        # The kernel makes these anew once nothing holds them, and the rule would be lost.
        if not path.startswith(("/proc/", "/sys/")):
            os.close(place)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def keep_capabilities(mask: int) -> None:
    header, sets = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    call("capset", header, (ctypes.c_uint32 * 6)(sets[0] & mask, sets[1] & mask))


def apply(policy: dict[str, Any]) -> None:
    if len(os.listdir("/proc/self/task")) > 1:
        raise RuntimeError("cannot confine dbt: a thread has started already, and would stay free")
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if policy["landlock"]:
        restrict(policy["landlock"])
    if user := policy["user"]:
        os.setgroups([])
        os.setgid(user["gid"])
        os.setuid(user["uid"])
        # A change of user clears it.
        call("prctl", PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    keep_capabilities(policy["capabilities"])


def main() -> None:
    """Becomes another program, confined."""
    order = json.loads(sys.stdin.buffer.readline())
    apply(order["policy"])
    os.execv(order["args"][0], order["args"])
