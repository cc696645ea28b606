"""Renders a JSON list of templates with real Jinja and dbt's own pure globals.

Prints a JSON list with {"text": ...} or {"error": ...} for each template.
"""

import itertools
import json
import sys
import warnings
from typing import Any

from dbt.context.base import BaseContext, get_context_modules
from dbt_common.clients.jinja import TEXT_FILTERS
from dbt_common.exceptions.macros import MacroReturn
from jinja2.runtime import Macro
from jinja2.sandbox import SandboxedEnvironment

GLOBALS = {
    "return": "_return",
    "set": "_set",
    "zip": "_zip",
    "set_strict": "set_strict",
    "zip_strict": "zip_strict",
    "tojson": "tojson",
    "fromjson": "fromjson",
    "toyaml": "toyaml",
    "fromyaml": "fromyaml",
    "local_md5": "local_md5",
}


def catch_return() -> None:
    """Makes every named macro end at return(), as dbt's macros do."""
    call = Macro.__call__

    def catching(self: Macro, *args: Any, **kwargs: Any) -> Any:
        try:
            return call(self, *args, **kwargs)
        except MacroReturn as returned:
            if self.name is None:
                raise
            return returned.value

    catching.__dict__.update(call.__dict__)
    Macro.__call__ = catching  # type: ignore[method-assign]


def main() -> None:
    warnings.simplefilter("ignore")
    catch_return()
    env = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], optimized=False)
    env.filters.update(TEXT_FILTERS)
    for name, member in GLOBALS.items():
        env.globals[name] = getattr(BaseContext, member)
    env.globals["modules"] = {**get_context_modules(), "itertools": itertools}
    results = []
    for source in json.load(sys.stdin.buffer):
        try:
            results.append({"text": env.from_string(source).render(given="global")})
        except Exception as error:  # noqa: BLE001 - any failure is a result to compare
            results.append({"error": f"{type(error).__name__}: {error}"})
    json.dump(results, sys.stdout)


if __name__ == "__main__":
    main()
