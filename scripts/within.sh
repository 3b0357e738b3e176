#!/usr/bin/env bash
# Runs a command with environments on PATH. TRAWL_ENV is the prefix of the first one named.
#
# usage: within.sh NAME... -- COMMAND...
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
unset TRAWL_ENV
while [[ $1 != -- ]]; do
  prefix=$("$root/scripts/environment.sh" "$root/environments/$1.yml")
  export TRAWL_ENV=${TRAWL_ENV:-$prefix} PATH=$prefix/bin:$PATH
  shift
done
shift

# Lets clones in different folders share compiled objects.
export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=true
# Without this, ccache keeps nothing that was compiled with a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
exec "$@"
