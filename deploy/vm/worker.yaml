#cloud-config
# Turns a fresh VM into a Trawl worker. user-data.sh fills this in, as does the OpenTofu module.
packages: [curl, zstd]

write_files:
  - path: /etc/trawl/worker.env
    content: |
      TRAWL_SERVER=${server}
      TRAWL_WORKER_FLAGS=${flags}
  - path: /etc/trawl/certificate.pem
    encoding: b64
    content: "${certificate_base64}"
  - path: /etc/trawl/worker.token
    permissions: "0600"
    content: "${token}"

runcmd:
  - |
    set -e
    unpack() {
      curl -fsSL --retry 8 --retry-all-errors -o /var/tmp/trawl.tar.zst "$1"
      echo "$2  /var/tmp/trawl.tar.zst" | sha256sum --check
      mkdir -p /opt/trawl
      tar -xf /var/tmp/trawl.tar.zst -C /opt/trawl --strip-components 1
      rm /var/tmp/trawl.tar.zst
    }
    unpack '${archive_url}' '${archive_sha256}'
    [ -z '${libtorch_url}' ] || unpack '${libtorch_url}' '${libtorch_sha256}'
    /opt/trawl/share/trawl/vm/install.sh worker
