# Sourced by every CI script: stops at an error, moves to the repository's root and puts its tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH=$PWD/.cache/pnpm/node_modules/.bin:$PWD/node_modules/.bin:$PATH
export TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1 npm_config_update_notifier=false
