"""The Dockerfile and docker-compose.yml, with Buildah and Podman in place of Docker's engine.

No registry is used. The base image is a debootstrap root, Prometheus's is conda-forge's program on
that root, and Grafana's service is not started.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import fleet
import host
import pytest
from harness import ENDLESS, ROOT, Json, Sandbox, eventually, table
from host import TOOLS, daemon, fetch, run
from images import Builder

PROMETHEUS_IMAGE = """\
FROM {base}
COPY prometheus /bin/
RUN install -d -o nobody /prometheus
USER nobody
WORKDIR /prometheus
CMD ["prometheus", "--config.file=/etc/prometheus/prometheus.yml"]
"""


def services() -> Json:
    command = ["docker-compose", "--profile=*", "config", "--format=json"]
    text = run(*command, cwd=ROOT, env={"TRAWL_TARGET": "libtorch"})
    found: Json = json.loads(text)["services"]
    return found


@pytest.fixture(scope="module")
def images(builder: Builder) -> dict[str, str]:
    """The environment in which Podman has them."""
    tags = {name: service["image"] for name, service in services().items()}
    builder.build_trawl(services()["credentials"]["build"]["target"], tags["worker"])

    context = builder.folder / "prometheus"
    context.mkdir()
    shutil.copy(TOOLS / "bin/prometheus", context)
    (context / "Dockerfile").write_text(PROMETHEUS_IMAGE.format(base=builder.base))
    builder.build("--tag", tags["prometheus"], context)
    return builder.environment


class Compose:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment

    def __call__(self, *arguments: str) -> str:
        file = ROOT / "docker-compose.yml"
        return run("docker-compose", "--file", file, *arguments, env=self.environment)

    def up(self) -> None:
        self("up", "--detach", "--no-build", "--scale=worker=2", "worker", "prometheus")

    def trawl(self, *arguments: str) -> Json:
        document: Json = json.loads(self("run", "--rm", "trawl", *arguments, "--format=json"))
        return document

    def read(self, volume: str, name: str) -> str:
        mount = f"--volume=trawl_{volume}:/mnt/volume"
        return self("run", "--rm", mount, "--entrypoint=cat", "trawl", f"/mnt/volume/{name}")


@pytest.fixture
def compose(images: dict[str, str], box: Sandbox) -> Iterator[Compose]:
    socket = box.folder / "podman.sock"
    box.folder.chmod(0o755)  # The containers' user reads the spec.
    with host.private_cgroup("podman") as launcher:
        service = [*launcher, "podman", "system", "service", "--time=0", f"unix://{socket}"]
        with daemon(box.folder / "podman.log", *service, env=os.environ | images):
            eventually(socket.exists)
            compose = Compose({"DOCKER_HOST": f"unix://{socket}", "PWD": str(box.folder)})
            yield compose
            compose("--profile=cli", "down", "--volumes")


def test_ports_are_on_loopback_images_are_pinned_and_mounted_files_exist() -> None:
    for name, service in services().items():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        assert re.search(r":(local|v?\d+\.\d+\.\d+)$", service["image"]), name
        assert "healthcheck" in service or "restart" not in service, name
        for volume in service["volumes"]:
            assert volume["type"] != "bind" or Path(volume["source"]).exists(), name


@pytest.mark.parametrize("name", ["coordinator", "worker", "gpu-worker", "trawl"])
def test_each_program_has_scratch_space_on_a_volume(name: str) -> None:
    """Podman would hide its absence with a tmpfs, which Docker does not supply."""
    mounts = {volume["target"]: volume for volume in services()[name]["volumes"]}
    assert mounts["/tmp"]["type"] == "volume"
    assert not mounts["/tmp"].get("read_only")


def test_the_stack_trains_is_scraped_and_keeps_its_state(box: Sandbox, compose: Compose) -> None:
    compose.up()
    for engine in fleet.ENGINES:
        fleet.assert_trained(compose.trawl("run", fleet.small_sweep(box, engine)), engine)
    assert table(compose("run", "--rm", "trawl", "predict"))

    for name in ("coordinator", "worker"):
        compose("exec", name, *services()[name]["healthcheck"]["test"][1:])
        assert compose("exec", name, "id", "-u") == "10001\n"
        assert compose("exec", name, "stat", "--file-system", "--format=%T", "/tmp") != "tmpfs\n"
        compose("exec", name, "mktemp")
    url = "127.0.0.1:9090/api/v1/query?query=count(trawl_worker_slots)"
    eventually(lambda: '"2"]' in fetch(url))

    secrets = [compose.read("user-credentials", name) for name in ("certificate.pem", "token")]
    password = compose.read("grafana-credentials", "password")
    log = compose("logs", "credentials", "coordinator", "worker")
    assert "with TLS" in log
    assert not re.search(f"trawl_[0-9a-f]{{64}}|{password.strip()}", log)
    fleet.log_in(box, "127.0.0.1:7411", *secrets)
    box.submit(box.spec({"epochs": ENDLESS}))
    compose("down")
    compose.up()
    eventually(lambda: any(worker["busy_slots"] for worker in fleet.workers(box)))
    assert len(box.json("list")["sweeps"]) == 3
    assert compose.read("grafana-credentials", "password") == password
