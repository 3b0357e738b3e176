#!/usr/bin/env bash
# Makes a service of the archive that is unpacked in /opt/trawl, and starts or restarts it. A
# worker has LibTorch if the add-on has been unpacked there too.
#
# usage: install.sh coordinator|worker
set -euo pipefail

here=/opt/trawl/share/trawl/vm
units=/etc/systemd/system
state=/var/lib/trawl

fail() {
  echo "error: $*" >&2
  exit 2
}

as_trawl() {
  runuser -u trawl -- "$@"
}

# It takes the certificate, key and tokens in /etc/trawl/access, if there are any, or makes its own.
prepare_coordinator() {
  systemd-sysusers --inline "u trawl - \"Trawl coordinator\" $state"
  install -d -m 700 "$state"
  chown -R trawl: "$state" # A disk that has outlived its machine may bear another id.
  if [[ -d /etc/trawl/access ]]; then
    cmp -s {/etc/trawl/access,"$state"}/certificate.pem ||
      install -o trawl -g trawl -m 600 /etc/trawl/access/{key.pem,tokens,certificate.pem} "$state"
  elif [[ ! -e $state/certificate.pem ]]; then
    as_trawl /opt/trawl/bin/trawl-coordinator init --state "$state"
  fi
}

prepare_worker() {
  local file
  for file in /etc/trawl/{worker.env,worker.token,certificate.pem}; do
    [[ -s $file ]] || fail "$file is missing; /opt/trawl/share/doc/trawl/docs/deploy.md describes it"
  done
  if grep -Eq -- '^TRAWL_WORKER_FLAGS=.*--device[= ]cuda' /etc/trawl/worker.env; then
    install -D -m 644 -t "$units/trawl-worker.service.d" "$here/gpu.conf"
  else
    rm -f "$units/trawl-worker.service.d/gpu.conf"
  fi
}

case ${1-} in
  coordinator) prepare_coordinator ;;
  worker) prepare_worker ;;
  *) fail "usage: install.sh coordinator|worker" ;;
esac

unit=trawl-$1.service
install -m 644 -t "$units" "$here/$unit"
install -D -m 644 -t "$units/$unit.d" "$here/sandbox.conf"
ln -sf -t /usr/local/bin /opt/trawl/bin/*
install -D -m 644 -t /usr/local/share/bash-completion/completions /opt/trawl/share/bash-completion/completions/*
systemctl daemon-reload
systemctl enable "$unit"
systemctl restart "$unit"
