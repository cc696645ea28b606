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
