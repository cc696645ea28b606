name: dbtship commands

on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  answer:
    # This only saves runs. dbtship checks the comment and its author's permission.
    if: github.event.issue.pull_request && contains(github.event.comment.body, '/dbtship')
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions:
      # `read` is enough for all but releasing a pull request that is already merged.
      contents: write
      pull-requests: write
    # A group keeps one waiting run and drops the others, so each comment has its own.
    concurrency:
      group: dbtship-comment-${{ github.event.comment.id }}
    steps:
      # This checks out the default branch. dbtship fetches the pull request's commit itself.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: dbtship/dbtship@main
        with:
          hub-token: ${{ secrets.DBTSHIP_HUB_TOKEN }}
