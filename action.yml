name: dbtship
description: Tests a dbt package as its users install it, finds breaking changes, decides the next version, and releases it to the dbt Hub.

branding:
  icon: package
  color: orange

inputs:
  command:
    description: >-
      What to run, one of check, diff, test, notes, audit, draft, release and hub. By default the event decides. A pull request
      is checked, a comment is answered, a push refreshes the draft or publishes a release that was asked for, and a manual run releases.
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
    description: Fetches what the checkout lacks, comments and releases. Without write access a check still gives its summary and outputs.
    default: ${{ github.token }}
  app-login:
    description: The account that comments when github-token is a GitHub App's, such as my-app[bot].
  skip-comment:
    description: Set to true to leave out the report's comment and label.
    default: "false"
  dry-run:
    description: Set to true to get the plan of a release, a draft or a Hub submission, and publish nothing.
    default: "false"
  jump-reason:
    description: Why the version in bump skips numbers. Without a reason such a version is refused.
  hub-token:
    description: A classic personal token with the public_repo scope, to open the Hub's pull request. Without it you get the edit and a link.
  hub-used-in-production:
    description: Set to true to state, in the Hub's checklist, that you use the package in production and are satisfied with it.
    default: "false"
  skip-hub:
    description: Set to true to release without asking the Hub to list the repository.
    default: "false"

outputs:
  level:
    description: The highest level among the changes, one of none, fix, feature and breaking.
  bump:
    description: The part of the version to raise, one of none, patch, minor and major.
  next-version:
    description: The next version, without a leading v.
  notes:
    description: Draft release notes, in Markdown.
  released:
    description: Whether the version is tagged and published, true or false.
  tag:
    description: The release's tag.
  release-url:
    description: The page of the release, or of the draft.
  release-pr-url:
    description: The release pull request, when the branch is protected.
  hub-pr-url:
    description: The pull request that asks the Hub to list the repository.

runs:
  using: docker
  image: Dockerfile
  args: [action]
