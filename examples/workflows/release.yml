name: dbtship release

on:
  # A push refreshes the draft, or publishes a release that was asked for. Add your maintenance branches.
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      bump:
        description: major, minor, patch or a version. Leave it empty to let the changes decide.
      dry-run:
        description: Only show the plan
        type: boolean

permissions:
  contents: write
  # To answer on the merged pull request, and to open a release pull request for a protected branch.
  pull-requests: write

# A group keeps one waiting run and drops the others. One for each commit loses no merge that asks for a release.
concurrency:
  group: dbtship-release-${{ github.sha }}

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: dbtship/dbtship@main
        with:
          bump: ${{ inputs.bump }}
          dry-run: ${{ inputs.dry-run }}
          # Optional, and used only until the Hub lists the repository.
          hub-token: ${{ secrets.DBTSHIP_HUB_TOKEN }}
