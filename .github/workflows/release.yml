name: Release

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: release

jobs:
  checks:
    uses: ./.github/workflows/checks.yml

  # While changesets wait, this keeps a pull request of new versions open. Merging that publishes them.
  release:
    needs: checks
    if: vars.RELEASES == 'on'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./.github/actions/tools
      - run: scripts/pack
      - uses: changesets/action@v1
        with:
          version: npm run version-packages
          publish: node scripts/pnpm.js exec changeset publish
          title: Version the packages
          commit: Version the packages
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
