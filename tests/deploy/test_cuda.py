"""What `make package-cuda` built, and the image of it, on a machine with no card."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import host
import pytest
from harness import Sandbox
from host import CUDA_PACKAGE, run
from images import Builder

pytestmark = [
    pytest.mark.skipif(not CUDA_PACKAGE.exists(), reason="make package-cuda has not been run"),
    pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="this machine has a driver"),
]

NO_CARD = "cannot use a GPU: .*(driver|libcuda)"


@pytest.fixture(scope="module")
def tree(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """The archive, unpacked where the Dockerfile's stage build-cuda would leave its files."""
    stage = tmp_path_factory.mktemp("cuda")
    folder = stage / "src/build/cuda/package"
    folder.mkdir(parents=True)
    archive = host.archive("trawl-cuda", CUDA_PACKAGE)
    run("sha256sum", "--check", f"{archive}.sha256", cwd=CUDA_PACKAGE, timeout=None)
    run("tar", "--extract", "--file", archive, "--directory", folder, timeout=None)
    yield folder / "trawl-cuda"
    shutil.rmtree(stage)


@pytest.fixture(scope="module")
def image(builder: Builder, tree: Path) -> str:
    """The archive's files take the place of the stage that would compile them again."""
    builder.build_trawl("cuda", "cuda", f"--build-context=build-cuda={tree.parents[4]}")
    return "cuda"


def test_every_library_is_in_the_archive_but_the_drivers(tree: Path) -> None:
    assert host.libraries_outside(tree) <= {"libcuda.so.1"}
    names = {path.name.partition(".")[0] for path in tree.glob("libexec/trawl/*")}
    assert {"libcudnn_graph", "libcudnn_adv", "libnvrtc-builtins", "libcublasLt"} <= names


def test_the_worker_says_why_no_card_is_usable_and_trains_on_its_cores(
    tree: Path, box: Sandbox
) -> None:
    box.start_coordinator()
    worker = str(tree / "bin/trawl-worker")
    insistent = box.start(worker, "--device", "cuda")
    assert insistent.wait() == 1
    assert re.search(NO_CARD, insistent.stderr.read_text())

    box.start(worker, "--device", "auto", "--cores", "1").await_log(NO_CARD)
    trials = box.finish(box.submit(box.spec(engine="libtorch")))["trials"]
    assert [trial["state"] for trial in trials] == ["completed"]


def test_the_images_worker_says_why_no_card_is_usable(
    builder: Builder, image: str, box: Sandbox
) -> None:
    script = "! trawl-worker --device cuda --server 127.0.0.1:7411 2>&1"
    assert re.search(NO_CARD, builder.shell(image, script, box.folder))
