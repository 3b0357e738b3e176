#!/usr/bin/env bash
# Runs every checker, the slowest last.
#
# usage: lint.sh BUILD_DIRECTORY
set -euo pipefail

files() {
  git ls-files -z --cached --others --exclude-standard "$@"
}

files '*.cc' '*.h' | xargs -0 clang-format --dry-run --Werror
buf format --diff --exit-code proto
buf lint proto
files '*.sh' '*.bash' '*.sbatch' .ci/run | xargs -0 shellcheck
biome ci --error-on-warnings
packages=$(realpath "$1")/web/node_modules
# conda-forge's launcher looks for TypeScript in an activated environment.
CONDA_PREFIX=$(dirname "$(command -v tsc)")/.. tsc --project web --baseUrl "$packages"
ruff format --check
ruff check
mypy
mypy --config-file tests/deploy/pyproject.toml --python-executable "$TRAWL_ENV/bin/python"
python -B scripts/unity.py "$1"
python -B scripts/tidy.py "$1" "$TRAWL_ENV"
