packages:
  - packages/*
  - tools/*
  - examples
  - bench

publicHoistPattern:
  # Tests and their child processes import any package by name, with no dependency cycle between packages.
  - cuda-*
  # From tools/shared-tools. The root has no dependencies, since `npm install git+...` would resolve them afresh,
  # without the lockfile.
  - "@biomejs/biome"
  - "@changesets/cli"
  - "@types/node"
  - fast-check
  - turbo
  - typescript
  - vitest

catalog:
  "@types/node": ^20.19.0
  cmake-js: ^8.0.0
  node-addon-api: ^8.9.0
  rolldown: ~1.5.1
  typescript: ~6.0.0
