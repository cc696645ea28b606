name: dbtship

on:
  pull_request:
    # A label can raise the bump.
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  # For the comment and the label. A fork's token only reads, and then the job's summary has the report.
  pull-requests: write

concurrency:
  group: dbtship-check-${{ github.event.pull_request.number }}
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
