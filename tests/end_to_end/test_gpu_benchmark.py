"""The GPU benchmark's stages, with a stand-in for the program that trains on the card."""

import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).resolve().parents[2] / "bench" / "gpu"

# The second small model crashes, and the third is wrong. The sweep lstm4 is wrong only with graphs,
# lstm5 is always wrong, and lstm6 brings the card down.
TIMER = r"""#!/usr/bin/env bash
command=$1
shift 2
for setting; do declare "$setting"; done
case $command/$neurons/$graphs in
  models/*) printf 'sound\ncrashing\nwrong\n' ;;
  check/*)
    if ((first == 0)); then
      printf '0\t1\t1e-6\tthe loss\n1\t1'
      kill -KILL $$
    fi
    printf '0\t0\t0.5\tthe gradient of output.bias\n' ;;
  compare/4/0) printf '0\t1\t1e-6\tthe loss\n' ;;
  compare/6/*) echo 'error: an illegal memory access' >&2 && exit 1 ;;
  compare/*) printf '0\t0\t0.25\ta prediction\n' ;;
  profile/*) printf 'kernel\t2\t30\n' ;;
  time/*) printf '%s\t2\t3\n' $((200 + 200 * graphs)) ;;
esac
"""

STAGES = """
import math, os, sys
from pathlib import Path
from report import Report
from stages import Stages
from sweep import Sweep
from timer import Timer

folder = Path(sys.argv[1])
report = Report(folder / "report.md", "A card")
stages = Stages(Timer(folder / "timer", "cuda", dict(os.environ), 60, math.inf), report, slots=1)
stages.check_alone([Sweep(4), Sweep(5), Sweep(6)])
stages.profile()
stages.check_together()
stages.time()
report.conclude()
"""


def test_a_failed_check_is_named_and_what_can_still_run_does(tmp_path: Path) -> None:
    (tmp_path / "timer").write_text(TIMER)
    (tmp_path / "timer").chmod(0o755)
    subprocess.run([sys.executable, "-B", "-c", STAGES, tmp_path], cwd=BENCHMARK, check=True)

    lines = (tmp_path / "report.md").read_text().splitlines()
    for line in [
        "| sound | with graphs | yes | 1.0e-06 | the loss |",
        "- crashing, with graphs: it ended with Killed",
        "- wrong, without graphs: the gradient of output.bias differs by 5.0e-01",
        "- lstm6, without graphs: an illegal memory access",
        "## A lone training step of lstm4, without graphs",
        "| lstm4, without graphs | 100 | 1.5 | 100 | 1.5 |",
        "| lstm5, FAILED ITS CHECK | 200 | 1.5 | 200 | 1.5 |",
    ]:
        assert line in lines
    assert sum("lstm6" in line for line in lines) == 4  # Its two checks, and their two problems.
