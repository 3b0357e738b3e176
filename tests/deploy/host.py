"""Commands, namespaces and Debian roots on the machine that runs the checks."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from harness import BIN, PATIENCE_SECONDS, ROOT, eventually

DEPLOY = ROOT / "deploy"
PACKAGE = BIN.parents[1]
CUDA_PACKAGE = PACKAGE.parent / "cuda/package"
TOOLS = Path(sys.prefix)

# The address of the tests themselves, on the bridge of `private_network`.
ADDRESS = "192.0.2.1"
BRIDGE = "fleet"

GLIBC = r"ld-linux|lib(c|m|dl|rt|mvec|pthread|resolv|util)\.so"

DEBIAN_PACKAGES = {
    "buildah": "buildah",
    "crun": "crun",
    "curl": "curl",
    "debootstrap": "debootstrap",
    "iproute2": "ip",
    "iptables": "iptables",
    "munge": "munged",
    "openssl": "openssl",
    "podman": "podman",
    "slurm-wlm": "slurmd",
    "systemd-container": "systemd-nspawn",
    "aardvark-dns": "/usr/lib/podman/aardvark-dns",
    "netavark": "/usr/lib/podman/netavark",
}


def what_is_missing() -> str | None:
    if os.geteuid() != 0:
        return "these checks make namespaces and boot containers; run them as root"
    missing = [name for name, program in DEBIAN_PACKAGES.items() if not shutil.which(program)]
    return f"first: apt-get install {' '.join(missing)}" if missing else None


def archive(name: str, folder: Path = PACKAGE) -> Path:
    (file,) = folder.glob(f"{name}-*.tar.zst")
    return file


def run(
    *command: str | Path,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
    timeout: float | None = PATIENCE_SECONDS,
) -> str:
    """The output of a command that must succeed. `env` adds to the environment."""
    result = subprocess.run(
        command,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert result.returncode == 0, f"{command}\n{result.stdout[-4000:]}{result.stderr[-4000:]}"
    return result.stdout


def libraries_outside(tree: Path) -> set[str]:
    """Those that the binaries of an unpacked archive do not find in it, apart from glibc's."""
    # As Trawl's own binaries do for the libraries that they load.
    inherited = {"LD_LIBRARY_PATH": str(tree / "libexec/trawl")}
    listings = [run("ldd", own) for own in [*tree.glob("bin/*"), *tree.glob("lib/*")]]
    listings += [run("ldd", other, env=inherited) for other in tree.glob("libexec/trawl/*")]
    return {
        name
        for name, path in re.findall(r"(\S+) => (\S+)", "".join(listings))
        if not Path(path).resolve().is_relative_to(tree) and not re.match(GLIBC, Path(name).name)
    }


def fetch(url: str) -> str:
    """Waits for a server that is still starting."""
    return run("curl", "--fail", "--retry", "60", "--retry-delay", "1", "--retry-all-errors", url)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


@contextlib.contextmanager
def daemon(log: Path, *command: str | Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as file:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options
        )
    try:
        yield process
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)


@contextlib.contextmanager
def private_network() -> Iterator[None]:
    """Moves this thread, and all that it starts, to a network with no way out."""
    with Path("/proc/thread-self/ns/net").open() as original:
        os.unshare(os.CLONE_NEWNET)
        try:
            run("ip", "link", "set", "lo", "up")
            run("ip", "link", "add", BRIDGE, "up", "type", "bridge")
            run("ip", "address", "add", f"{ADDRESS}/24", "dev", BRIDGE)
            yield
        finally:
            os.setns(original, os.CLONE_NEWNET)


@contextlib.contextmanager
def private_cgroup(name: str) -> Iterator[list[str]]:
    """A prefix for a container manager's command. It gets a version 2 cgroup and its own mounts."""
    hierarchy = run("findmnt", "--types=cgroup2", "--noheadings", "--output=TARGET").split()[0]
    own = Path("/proc/self/cgroup").read_text().partition("0::/")[2].strip()
    cgroup = Path(hierarchy, own, f"trawl-test-{os.getpid()}-{name}")
    cgroup.mkdir()
    enter = (
        f'echo $$ >{cgroup}/cgroup.procs && mount --bind {hierarchy} /sys/fs/cgroup && exec "$@"'
    )
    try:
        yield ["unshare", "--mount", "sh", "-c", enter, "sh"]
    finally:
        (cgroup / "cgroup.kill").write_text("1")
        eventually(lambda: "populated 0" in (cgroup / "cgroup.events").read_text())
        for folder, _, _ in os.walk(cgroup, topdown=False):
            Path(folder).rmdir()


def debian(*packages: str) -> Path:
    """A minimal Debian 12 with these packages. It is kept in the build directory: copy it."""
    root = PACKAGE.parent / "deploy" / "+".join(["debian", *packages])
    if not root.exists():
        draft = root.with_name(root.name + ".draft")
        shutil.rmtree(draft, ignore_errors=True)
        root.parent.mkdir(exist_ok=True)
        if packages:
            run("cp", "--archive", debian(), draft)
            install = f"apt-get install -y --no-install-recommends {' '.join(packages)}"
            script = f"apt-get update && {install} && apt-get clean"
            run("chroot", draft, "sh", "-c", script, timeout=None)
        else:
            bootstrap = ["debootstrap", "--variant=minbase", "bookworm"]
            run("unshare", "--mount", *bootstrap, draft, timeout=None)
        draft.rename(root)
    return root
