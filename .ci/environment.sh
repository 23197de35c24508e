# Sourced by every CI script: stops at an error, moves to the repository's root and puts its tools on PATH.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH=$PWD/.cache/pnpm/node_modules/.bin:$PWD/node_modules/.bin:$PATH
export TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1 npm_config_update_notifier=false

# CMake compiles through ccache. Paths are hashed as relative ones, so a copy of the source elsewhere hits too.
export CMAKE_CXX_COMPILER_LAUNCHER=$PWD/.cuda/ccache/bin/ccache
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1
export CCACHE_DIR=$PWD/.cache/ccache CCACHE_MAXSIZE=500M CCACHE_COMPILERCHECK=content
# What ccache asks for before it caches a file that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
