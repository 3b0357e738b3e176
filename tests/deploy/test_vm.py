"""deploy/vm, on machines that boot."""

import contextlib
import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path

import fleet
import machine
import pytest
from fleet import Archive
from harness import ENDLESS, Sandbox, eventually
from host import DEPLOY, run
from machine import Machine

UNIT = "trawl-worker.service"


@contextlib.contextmanager
def worker_vm(
    box: Sandbox, image: Path, archive: Archive, *flags: str, add_on: Archive | None = None
) -> Iterator[Machine]:
    libtorch = ["--libtorch", add_on.url, "--libtorch-sha256", add_on.sha256] if add_on else []
    invitation = fleet.start_coordinator(box)
    user_data = run(
        *(DEPLOY / "vm/user-data.sh", "--server", invitation.server),
        *("--certificate", invitation.certificate, "--token-file", invitation.token_file),
        *("--archive", archive.url, "--sha256", archive.sha256, *libtorch, "--", *flags),
    )
    with machine.fresh(image, box.folder / "worker", "192.0.2.20", user_data) as vm:
        yield vm


def test_a_fresh_vm_trains_drains_at_shutdown_and_rejoins_at_boot(
    box: Sandbox, vm_image: Path, archive: Archive, add_on: Archive
) -> None:
    with worker_vm(box, vm_image, archive, add_on=add_on) as vm:
        vm.boot()
        vm.assert_set_up(UNIT)
        fleet.assert_both_engines_train(box)

        box.submit(box.spec({"epochs": ENDLESS}))
        fleet.await_training_on_one(box)
        vm.shut_down()
        assert fleet.workers(box) == []
        vm.boot()
        fleet.await_training_on_one(box)


def test_an_idle_worker_powers_its_vm_off_but_a_stop_a_restart_or_a_crash_does_not(
    box: Sandbox, vm_image: Path, archive: Archive
) -> None:
    with worker_vm(box, vm_image, archive, "--exit-when-idle", "10") as vm:
        box.submit(box.spec({"epochs": ENDLESS}))
        vm.boot()
        for verbs in (["restart"], ["restart"], ["stop", "start"]):
            fleet.await_training_on_one(box)
            for verb in verbs:
                vm.run("systemctl", verb, UNIT)
        fleet.await_training_on_one(box)

        vm.run("systemctl", "kill", "--signal=KILL", UNIT)
        sweep = box.submit(box.spec({"epochs": ENDLESS}))  # The first is still the dead worker's.
        eventually(lambda: vm.run("systemctl", "show", "--value", "-pNRestarts", UNIT) == "1\n")
        assert "powering off" not in vm.run("journalctl", "--unit", UNIT)

        box.trawl("cancel", sweep)
        vm.await_power_off()


def test_an_archive_with_the_wrong_checksum_is_not_unpacked(
    box: Sandbox, vm_image: Path, archive: Archive
) -> None:
    with worker_vm(box, vm_image, dataclasses.replace(archive, sha256="0" * 64)) as vm:
        vm.boot()
        assert "trawl.tar.zst: FAILED" in vm.setup_log()
        assert not (vm.root / "opt/trawl").exists()


def test_a_gpu_worker_is_allowed_nvidias_devices(
    box: Sandbox, vm_image: Path, archive: Archive
) -> None:
    with worker_vm(box, vm_image, archive, "--device", "cuda") as vm:
        vm.boot()
        vm.assert_set_up(UNIT)
        settings = vm.run("systemctl", "show", UNIT).splitlines()
        assert {"DeviceAllow=char-nvidia* rw", "PrivateDevices=no"} <= set(settings)


def test_user_data_refuses_a_file_that_holds_no_token(box: Sandbox) -> None:
    with pytest.raises(AssertionError, match=re.escape("--token-file holds no token")):
        run(
            *(DEPLOY / "vm/user-data.sh", "--server", "head:7411", "--certificate", "series.csv"),
            *("--token-file", "series.csv", "--archive", "file:///trawl", "--sha256", "0" * 64),
            cwd=box.folder,
        )
