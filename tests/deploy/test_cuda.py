"""The archive that `make package-cuda` built, on a machine with no card."""

import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import host
import no_card
import pytest
from harness import Sandbox, table
from host import CUDA_PACKAGE, run

pytestmark = no_card.MARKS


@pytest.fixture(scope="module")
def tree(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """The GPU archive's folder, moved into that of the CPU archive as docs/gpu.md says."""
    folder = tmp_path_factory.mktemp("cuda")
    for archive in (host.archive("trawl"), host.archive("trawl-cuda", CUDA_PACKAGE)):
        run("sha256sum", "--check", f"{archive}.sha256", cwd=archive.parent, timeout=None)
        run("tar", "--extract", "--file", archive, "--directory", folder, timeout=None)
    yield (folder / "trawl-cuda").rename(folder / "trawl/cuda")
    shutil.rmtree(folder)


def write_grey_png(file: Path, level: int, size: int = 8) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", size, size, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes([0, *[level] * size]) * size)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixels, b"IEND"])))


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
    assert re.search(no_card.MESSAGE, insistent.stderr.read_text())

    box.start(worker, "--device", "auto", "--cores", "1").await_log(no_card.MESSAGE)
    trials = box.finish(box.submit(box.spec(engine="libtorch")))["trials"]
    assert [trial["state"] for trial in trials] == ["completed"]


@pytest.mark.parametrize("device", ["auto", "cpu"])
def test_its_libtorch_trains_and_predicts_images_without_the_add_on(
    tree: Path, box: Sandbox, device: str
) -> None:
    box.bin = tree.parent / "bin"
    for level in range(20):
        write_grey_png(box.folder / f"shades/dark/{level}.png", level)
        write_grey_png(box.folder / f"shades/light/{level}.png", 255 - level)
    parameters = {"learning_rate": 0.01, "epochs": 20}
    spec = box.task_spec("image", {"path": "shades", "size": 8}, parameters)
    box.trawl("run", spec, "--cores", "1", "--device", device)
    assert {row["class"] for row in table(box.trawl("predict", "shades/dark")[0])} == {"dark"}
