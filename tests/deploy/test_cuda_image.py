"""The Dockerfile's target for GPUs, on a machine with no card."""

import re

import no_card
import pytest
from harness import Sandbox
from images import Builder

pytestmark = no_card.MARKS


@pytest.fixture(scope="module")
def built(builder: Builder) -> Builder:
    builder.build_trawl("cuda", "cuda")
    return builder


def test_the_images_worker_says_why_no_card_is_usable(built: Builder, box: Sandbox) -> None:
    script = "! trawl-worker --device cuda --server 127.0.0.1:7411 2>&1"
    assert re.search(no_card.MESSAGE, built.shell("cuda", script, box.folder))
