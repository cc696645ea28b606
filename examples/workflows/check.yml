name: dbtship

on: pull_request

# The check only reads, so it works on pull requests from forks too.
permissions:
  contents: read

concurrency:
  group: dbtship-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          # All commits since the last release feed the bump and the notes.
          fetch-depth: 0
          # The package's code runs in this checkout's job; leave no token for it to read.
          persist-credentials: false
      - uses: dbtship/dbtship@main
