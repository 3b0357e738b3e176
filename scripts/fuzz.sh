#!/usr/bin/env bash
# Runs each fuzzer for a while. What they find and what they learn stay in the build directory.
#
# usage: fuzz.sh BUILD_DIRECTORY SECONDS
set -euo pipefail

cd "$1/tests/fuzz"
./write_seeds
for name in spec table examples dataset checkpoint; do
  echo "Fuzzing the $name reader"
  "./${name}_fuzzer" "$name" -max_total_time="$2" -timeout=10 -print_final_stats=1 \
    -verbosity=0 -print_funcs=0
done
