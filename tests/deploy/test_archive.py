"""The archive with its add-on, and a clone, each used far from the checkout."""

import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import fleet
import harness
import host
import pytest
from harness import ROOT, Sandbox
from host import run


def unpack(name: str, folder: Path) -> None:
    archive = host.archive(name)
    run("sha256sum", "--check", f"{archive}.sha256", cwd=host.PACKAGE)
    run("tar", "--extract", "--keep-old-files", "--file", archive, "--directory", folder)


@pytest.fixture(scope="module")
def whole(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    folder = tmp_path_factory.mktemp("whole")
    unpack("trawl", folder)
    assert host.libraries_outside(folder / "trawl") == set()
    unpack("trawl_libtorch", folder)
    yield folder / "trawl"
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def bare_debian() -> Path:
    return host.debian()


def test_the_archive_trains_on_a_bare_debian_as_nobody_from_any_folder(
    box: Sandbox, bare_debian: Path
) -> None:
    root, home = box.folder / "root", "/srv/any where"
    run("cp", "--archive", bare_debian, root)
    inside = root / home.lstrip("/")
    inside.mkdir()
    shutil.chown(inside, "nobody")

    with host.private_cgroup("archive") as launcher:
        for name, engine in (("trawl", "native"), ("trawl_libtorch", "libtorch")):
            unpack(name, inside)
            for file in ("series.csv", fleet.small_sweep(box, engine)):
                shutil.copy(box.folder / file, inside)
            results = run(
                *(*launcher, "systemd-nspawn", "--quiet", "--pipe", "--register=no", "--keep-unit"),
                *(f"--directory={root}", f"--chdir={home}", "--user=nobody", "--as-pid2"),
                *(f"{home}/trawl/bin/trawl", "run", "sweep.yaml", "--format=json"),
            )
            fleet.assert_trained(json.loads(results), engine)
    shutil.rmtree(root)


def test_the_archive_has_at_most_70_megabytes() -> None:
    assert host.archive("trawl").stat().st_size <= 70_000_000


def test_nothing_in_the_archives_looks_for_libraries_outside_them(whole: Path) -> None:
    assert host.libraries_outside(whole) == set()


def test_the_archives_have_mkls_kernels_for_other_cpus_and_the_licences(whole: Path) -> None:
    libraries = {path.name.partition(".")[0] for path in whole.glob("libexec/trawl/*")}
    assert {"libmkl_def", "libmkl_avx2", "libmkl_avx512", "libmkl_vml_avx512"} <= libraries
    licences = whole / "share/doc/trawl/licenses"
    assert {"libgrpc", "openssl", "libstdcxx", "cli11"} <= {p.name for p in licences.iterdir()}
    assert {"mkl", "libtorch"} <= {p.name for p in licences.glob("trawl_libtorch/*")}


def test_the_manual_names_every_library_whose_licence_is_not_permissive(whole: Path) -> None:
    indexes = whole.glob("share/doc/trawl/licenses/**/index.tsv")
    rows = [line.split("\t") for index in indexes for line in index.read_text().splitlines()]
    strict = {name for name, _, licence in rows if re.search("GPL|MPL|LicenseRef", licence)}
    table = (ROOT / "docs/deploy.md").read_text().partition("| Licence |")[2].partition("\n\n")[0]
    assert strict == set(re.findall("`(.+?)`", table))


def test_a_clone_builds_and_trains(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    clone, elsewhere = tmp_path / "clone", tmp_path / "elsewhere"
    run("git", "clone", ROOT.as_uri(), clone)
    run("make", "build", "BUILD=build", cwd=clone, timeout=None)
    monkeypatch.setattr(harness, "BIN", clone / "build/bin")
    elsewhere.mkdir()
    box = Sandbox(elsewhere)
    for engine in fleet.ENGINES:
        fleet.assert_trained(box.run_alone(fleet.small_sweep(box, engine)), engine)
