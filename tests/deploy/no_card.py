"""What the checks of the GPU archive and the GPU image share."""

from pathlib import Path

import pytest
from host import CUDA_PACKAGE

MARKS = [
    pytest.mark.skipif(not CUDA_PACKAGE.exists(), reason="make package-cuda has not been run"),
    pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="this machine has a driver"),
]

# What a worker says on a machine with no card.
MESSAGE = "cannot use a GPU: .*(driver|libcuda)"
