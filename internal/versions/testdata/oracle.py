"""Answers questions about versions with dbt's own code: JSON in, JSON out."""

import importlib
import json
import sys

# Imported by name, because dbt is installed only where this script runs.
semver = importlib.import_module("dbt_common.semver")
parse = semver.VersionSpecifier.from_version_string


def readable(bound: str) -> bool:
    try:
        parse(bound)
    except importlib.import_module("dbt_common.exceptions").SemverError:
        return False
    return True


def main() -> None:
    asked = json.load(sys.stdin)
    versions = [parse(text) for text in asked["Versions"]]
    ranges = [[parse(bound) for bound in bounds] for bounds in asked["Ranges"]]
    answers = {
        "Readable": [readable(bound) for bound in asked["Bounds"]],
        "Order": [[a.compare(b) for b in versions] for a in versions],
        "Allows": [[semver.versions_compatible(version, *bounds) for version in versions] for bounds in ranges],
    }
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
