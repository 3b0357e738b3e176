#!/usr/bin/env bash
# Prints the cloud-init file of a worker. It holds the token, so keep it as you would that.
set -euo pipefail

usage="usage: user-data.sh --server HOST:PORT --certificate FILE --token-file FILE
                    --archive URL --sha256 CHECKSUM
                    [--libtorch URL --libtorch-sha256 CHECKSUM] [-- WORKER_FLAG...]"

fail() {
  echo "error: $*" >&2
  exit 2
}

declare -A values=([flags]="" [libtorch_url]="" [libtorch_sha256]="")
while (($# > 0)); do
  [[ $1 == -- || $# -ge 2 ]] || fail "$usage"
  case $1 in
    --server) values[server]=$2 ;;
    --certificate) values[certificate_base64]=$(base64 --wrap 0 "$2") ;;
    --token-file) values[token]=$(<"$2") ;;
    --archive) values[archive_url]=${2//\'/%27} ;;
    --sha256) values[archive_sha256]=$2 ;;
    --libtorch) values[libtorch_url]=${2//\'/%27} ;;
    --libtorch-sha256) values[libtorch_sha256]=$2 ;;
    --) values[flags]=${*:2} && break ;;
    *) fail "$usage" ;;
  esac
  shift 2
done

# A mistake is cheaper to find here than in the log of a VM.
((${#values[@]} == 8)) || fail "$usage"
[[ ${values[token]} =~ ^trawl_[0-9a-f]{64}$ ]] || fail "--token-file holds no token"
[[ ${values[archive_sha256]} =~ ^[0-9a-f]{64}$ ]] || fail "--sha256 takes 64 hexadecimal digits"
if [[ ${values[libtorch_url]}${values[libtorch_sha256]} ]]; then
  [[ ${values[libtorch_url]} && ${values[libtorch_sha256]} =~ ^[0-9a-f]{64}$ ]] ||
    fail "--libtorch takes a URL, and --libtorch-sha256 its 64 hexadecimal digits"
  [[ ! ${values[flags]} =~ --device[=\ ]cuda ]] ||
    fail "the CUDA archive has a LibTorch of its own; leave out --libtorch"
fi

text=$(<"$(dirname "$0")/worker.yaml")
for name in "${!values[@]}"; do
  text=${text//"\${$name}"/"${values[$name]}"}
done
echo "$text"
