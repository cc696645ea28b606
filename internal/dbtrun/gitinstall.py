"""Runs `dbt deps` for a package in a git repository."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from driver import Driver, Json, describe_exception, replaced


def install(driver: Driver, request: Json) -> Json:
    """dbt reads the package's own dependencies, and follows only the local ones: it has no network or credentials."""
    package = import_module("dbt.deps.git").GitPinnedPackage
    fetch = package._fetch_metadata

    def fetch_metadata(*args: Any, **kwargs: Any) -> Any:
        metadata = fetch(*args, **kwargs)
        metadata.packages = [entry for entry in metadata.packages if hasattr(entry, "local")]
        return metadata

    with replaced(package, "_fetch_metadata", fetch_metadata):
        outcome = driver.runner().invoke(request["args"])
    return {"stop": outcome.exception and describe_exception(outcome.exception)}
