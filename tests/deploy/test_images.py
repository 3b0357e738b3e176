"""The Dockerfile's targets for CPUs, each run on its own."""

import json

import fleet
import pytest
from harness import Sandbox
from images import Builder

RUN = "trawl run /work/sweep.yaml --cores 1 --format json"


@pytest.fixture(scope="module")
def built(builder: Builder) -> Builder:
    for target in ("libtorch", "cpu"):
        builder.build_trawl(target, target, "--layers")
    return builder


def test_only_the_libtorch_image_has_that_engine_and_the_other_names_it(
    built: Builder, box: Sandbox
) -> None:
    fleet.small_sweep(box, "native")
    fleet.assert_trained(json.loads(built.shell("cpu", RUN, box.folder)), "native")
    fleet.small_sweep(box, "libtorch")
    assert "the image trawl-libtorch" in built.shell("cpu", f"! {RUN} 2>&1", box.folder)
    fleet.assert_trained(json.loads(built.shell("libtorch", RUN, box.folder)), "libtorch")
