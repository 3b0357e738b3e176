"""deploy/gce, with a mock in place of Google and local machines in place of its VMs."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import fleet
import machine
import pytest
from fleet import Archive
from harness import ROOT, Json, Sandbox
from host import DEPLOY, TOOLS, run

APPLY = """\
mock_provider "google" {}
run "apply" {}
"""

# Ubuntu's Docker cannot be installed here, so Compose only reads the dashboards' file.
WITHOUT_DOCKER = {
    "/etc/cloud/cloud.cfg.d/99-without.cfg": "cloud_final_modules: [scripts-user, final-message]\n",
    "/usr/local/bin/docker": '#!/bin/sh\n/docker-compose "$2" "$3" config >/compose.yml\n',
}


class Tofu:
    """Works on a copy of the module, with the environment's providers."""

    def __init__(self, folder: Path) -> None:
        self.module = shutil.copytree(DEPLOY, folder / "deploy") / "gce"
        self.settings = folder / "tofurc"
        providers = TOOLS.glob("plugins/*/hashicorp/*/*/*")
        overrides = "".join(f'"hashicorp/{p.parts[-3]}" = "{p}"\n' for p in providers)
        self.settings.write_text(f"provider_installation {{\ndev_overrides {{\n{overrides}}}\n}}\n")

    def __call__(self, *arguments: str) -> str:
        environment = {"TF_CLI_CONFIG_FILE": str(self.settings)}
        return run("tofu", *arguments, cwd=self.module, env=environment)

    def apply(self, variables: Json) -> Json:
        (self.module / "apply.tftest.hcl").write_text(APPLY)
        (self.module / "terraform.tfvars.json").write_text(json.dumps(variables))
        lines = self("test", "-filter=apply.tftest.hcl", "-json", "-verbose").splitlines()
        (state,) = (event for event in map(json.loads, lines) if event["type"] == "test_state")
        values: Json = state["test_state"]["values"]
        return values


@pytest.fixture
def tofu(box: Sandbox) -> Tofu:
    return Tofu(box.folder)


@pytest.fixture
def disk(tmp_path: Path) -> Iterator[str]:
    """A blank block device."""
    run("truncate", "--size=256M", tmp_path / "disk")
    device = run("losetup", "--find", "--show", tmp_path / "disk").strip()
    yield device
    run("losetup", "--detach", device)


def test_the_module_is_formatted_valid_and_passes_its_own_tests(tofu: Tofu) -> None:
    tofu("fmt", "-check", "-diff")
    tofu("validate")
    assert "6 passed, 0 failed" in tofu("test", "-no-color")


def test_the_modules_machines_train_and_the_state_outlives_the_coordinators(
    box: Sandbox, tofu: Tofu, vm_image: Path, archive: Archive, add_on: Archive, disk: str
) -> None:
    place = {"project": "example", "zone": "europe-west4-a"}
    workers = {"cpu": {"size": 1, "libtorch": vars(add_on)}}
    state = tofu.apply(place | {"archive": vars(archive), "workers": workers})
    outputs = {name: output["value"] for name, output in state["outputs"].items()}
    user_data = {
        resource["name"]: resource["values"]["metadata"]["user-data"]
        for resource in state["root_module"]["resources"]
        if "metadata" in resource["values"]
    }
    address = "192.0.2.10"
    fleet.log_in(box, f"{address}:7411", outputs["certificate"], outputs["user_token"])

    with machine.fresh(vm_image, box.folder / "spot", "192.0.2.20", user_data["workers"]) as worker:
        worker.write({"/etc/hosts": f"{address} {outputs['server'].partition(':')[0]}\n"})
        worker.boot()
        for generation in range(2):
            root = box.folder / f"head{generation}"
            with machine.fresh(vm_image, root, address, user_data["coordinator"]) as head:
                head.write(WITHOUT_DOCKER)
                compose = f"--bind-ro={TOOLS}/bin/docker-compose:/docker-compose"
                head.boot(f"--bind={disk}:/dev/disk/by-id/google-state", compose)
                head.assert_set_up("trawl-coordinator.service")
                assert len(box.json("list")["sweeps"]) == generation * len(fleet.ENGINES)
                fleet.assert_both_engines_train(box)

                assert "trawl_queue_depth" in head.run("curl", "-fsS", "127.0.0.1:7412/metrics")
                dashboards = (root / "compose.yml").read_text()
                assert outputs["grafana_password"] in dashboards
                assert images_in(dashboards) <= images_in((ROOT / "docker-compose.yml").read_text())


def images_in(compose_file: str) -> set[str]:
    return {line.strip() for line in compose_file.splitlines() if " image: " in line}
