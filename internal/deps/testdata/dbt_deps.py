"""Runs `dbt deps` in each folder named, leaving the error of a failure in error.txt."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    # Imported by name, because dbt is installed only where this script runs.
    runner = importlib.import_module("dbt.cli.main").dbtRunner()
    for folder in sys.argv[1:]:
        quiet = ["--log-level", "none", "--log-level-file", "none"]
        result = runner.invoke(["deps", "--project-dir", folder, "--profiles-dir", folder, *quiet])
        if not result.success:
            Path(folder, "error.txt").write_text(repr(result.exception), "utf-8")


if __name__ == "__main__":
    main()
