name: dbtship
description: Tests a dbt package as its users install it, finds breaking changes, and drafts the next version and its notes.

branding:
  icon: package
  color: orange

inputs:
  command:
    description: What to run, one of check, diff, test, notes and audit. By default the event decides; a pull request is checked.
  path:
    description: The package's folder, relative to the workspace.
    default: .
  base:
    description: The tag, ref or folder to compare with. By default, the highest stable version tag of this release line.
  bump:
    description: Your choice of major, minor, patch or an exact version. It is refused when the changes need more.
  scenarios:
    description: Further consumer runs, separated by commas. Any of flipped-vars, moved-sources, lowest-dependencies and dbt-range, or all, or none.
  dbt-versions:
    description: Further dbt versions to test with, separated by commas, such as 1.8, 1.10.
  airbyte-catalog:
    description: An Airbyte catalog that describes the source tables, relative to the workspace.
  profile:
    description: The dbt profile on whose warehouse to build. By default the package is built on DuckDB, in memory.
  target:
    description: The profile's target. By default, the one that the profile names.
  profiles-dir:
    description: The folder that holds profiles.yml, relative to the workspace.
  github-token:
    description: Fetches the baseline's tag when the checkout is shallow. It needs only read access to the contents.
    default: ${{ github.token }}

outputs:
  level:
    description: The highest level among the changes, one of none, fix, feature and breaking.
  bump:
    description: The part of the version to raise, one of none, patch, minor and major.
  next-version:
    description: The next version, without a leading v.
  notes:
    description: Draft release notes, in Markdown.

runs:
  using: docker
  image: Dockerfile
  args: [action]
