name: Checks

on:
  pull_request:
  # The release workflow calls this one for every push to main.
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          # The checks clone the repository and install from its URL.
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: tarballs-and-reference
          path: |
            .cache/tarballs
            .cache/reference
          include-hidden-files: true
