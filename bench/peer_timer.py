"""Times another framework for training.py, at its best: data in tensors, one thread.

usage: peer_timer.py pytorch|jax|keras

Each framework is imported only by the process that times it, since they clash in one.
"""

import functools
import importlib
import json
import sys
import time

from workloads import Piece, Workload


def main() -> None:
    peer = importlib.import_module(f"peer_{sys.argv[1]}")

    @functools.lru_cache(maxsize=1)
    def warmed_up(workload: Workload) -> Piece:
        piece: Piece = peer.piece_of(workload)
        piece()
        return piece

    for line in sys.stdin:
        request = json.loads(line)
        piece = warmed_up(Workload(**request["workload"]))
        start, windows = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < request["seconds"]:
            windows += piece()
        print(windows / elapsed, flush=True)


if __name__ == "__main__":
    main()
