#!/usr/bin/env bash
# Prints the prefix of the conda-forge environment that a file describes, creating it if need be.
#
# usage: environment.sh FILE.yml
#
# Environments live in TRAWL_CACHE and are named by the file's hash, so that clones share them and
# an edited file gets a new one.
set -euo pipefail

cache=${TRAWL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/trawl}
micromamba_url=${TRAWL_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0/micromamba-linux-64}
micromamba_sha256=${TRAWL_MICROMAMBA_SHA256:-9496f94a8b78c536573c93d946ec9bba74bd9ff79ee55aaa4b546e30db8f511b}

fail() {
  echo "error: $*" >&2
  exit 1
}

sha256() {
  sha256sum <"$1" | cut -d ' ' -f 1
}

fetch_micromamba() {
  local download=$cache/micromamba.download
  echo "Fetching $micromamba_url" >&2
  curl --fail --silent --show-error --location --output "$download" "$micromamba_url" ||
    fail "could not fetch micromamba; install micromamba, mamba or conda and try again"
  if [[ $(sha256 "$download") != "$micromamba_sha256" ]]; then
    rm "$download"
    fail "$micromamba_url does not have the checksum $micromamba_sha256; it was not run"
  fi
  chmod +x "$download"
  mv "$download" "$cache/micromamba"
}

create() {
  local file=$1 prefix=$2 manager
  if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
    manager=$cache/micromamba
    [[ -x $manager ]] || fetch_micromamba
    export MAMBA_ROOT_PREFIX=$cache/mamba
  fi
  echo "Creating $prefix from $file" >&2
  rm -rf "$prefix"
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$manager" env create --quiet --prefix "$prefix" --file "$file" >&2 ||
    fail "could not create it; '$manager env create --dry-run --prefix $prefix --file $file' says why"
  touch "$prefix/.complete"
}

[[ $# == 1 ]] || fail "usage: environment.sh FILE.yml"
[[ $(uname -sm) == "Linux x86_64" ]] ||
  fail "the environments are for Linux on x86-64; docs/development.md shows how to use your own libraries"

mkdir -p "$cache"
cache=$(realpath "$cache")
prefix=$cache/$(basename "$1" .yml)-$(sha256 "$1" | cut -c 1-12)
# An environment that exists does not wait for the making of another.
if [[ ! -e $prefix/.complete ]]; then
  exec {lock}>"$cache/lock"
  flock "$lock"
  [[ -e $prefix/.complete ]] || create "$1" "$prefix"
fi
echo "$prefix"
