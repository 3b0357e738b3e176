"""Builds images with Buildah, in place of Docker's engine, and with no registry."""

import json
import os
import re
from pathlib import Path

import host
from harness import ROOT
from host import DEPLOY, TOOLS, run

# Neither needs a service manager to be running.
PODMAN_SETTINGS = """\
[containers]
cgroups = "disabled"
default_ulimits = []
log_driver = "k8s-file"
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
runtime = "crun"
[network]
network_backend = "netavark"
network_config_dir = "{folder}/networks"
"""
STORAGE_SETTINGS = """\
[storage]
driver = "overlay"
graphroot = "{folder}/storage"
runroot = "{folder}/run"
"""


class Builder:
    """Keeps its images in `folder`. A debootstrap root stands in for the Dockerfile's base."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "containers.conf").write_text(PODMAN_SETTINGS.format(folder=folder))
        (folder / "storage.conf").write_text(STORAGE_SETTINGS.format(folder=folder))
        self.environment = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "TMPDIR": str(folder),
        }
        (self.base,) = re.findall(r"ARG BASE=(\S+)", (DEPLOY / "Dockerfile").read_text())
        draft = self.buildah("from", "scratch").strip()
        self.buildah("add", draft, host.debian(), "/")
        # ccache hashes the locale.
        locale = [f"--env={k}={v}" for k, v in os.environ.items() if re.match("LANG$|LC_", k)]
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", *locale, draft)
        self.buildah("commit", "--rm", draft, self.base)

    def buildah(self, *arguments: str | Path) -> str:
        return run("unshare", "--mount", "buildah", *arguments, env=self.environment, timeout=None)

    def build(self, *arguments: str | Path) -> None:
        self.buildah("build", "--isolation=chroot", "--pull-never", "--format=docker", *arguments)

    def build_trawl(self, target: str, tag: str, *flags: str) -> None:
        """Borrows this machine's caches."""
        record = json.loads(next(TOOLS.glob("conda-meta/*.json")).read_text())
        unpacked = Path(record["extracted_package_dir"])
        packages = next(folder for folder in unpacked.parents if folder.name == "pkgs")
        borrowed = {
            TOOLS.parent: "/root/.cache/trawl",
            TOOLS.parent.with_name("ccache"): "/root/.cache/ccache",
            packages: packages,
            Path.home() / ".npm": "/root/.npm",
        }
        volumes = [f"--volume={outside}:{inside}" for outside, inside in borrowed.items()]
        file = DEPLOY / "Dockerfile"
        self.build(*volumes, *flags, "--file", file, "--target", target, "--tag", tag, ROOT)

    def shell(self, tag: str, script: str, work: Path) -> str:
        """Runs `script` as the image's user, in an empty folder, with `work` as /work."""
        container = self.buildah("from", "--pull-never", tag).strip()
        work.chmod(0o755)
        flags = ["--isolation=chroot", f"--volume={work}:/work:ro", "--workingdir=/var/lib/trawl"]
        return self.buildah("run", *flags, container, "--", "sh", "-c", script)
