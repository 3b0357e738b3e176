"""Types the commands of a page of the manual, in a folder of made-up files with the page's names.

All the `sh` blocks of a page run in one shell, in order. A block of any language whose first line
is a comment such as `# sweep.yaml` is first saved under that name. The machines of a fleet all
become this one, on free ports of loopback.
"""

import datetime
import random
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harness import BIN, PATIENCE_SECONDS, ROOT, Sandbox, environment_bin
from monitoring import free_address
from workbooks import sheet, write_workbook

# The blocks that a test cannot run, by how each starts. They need a compiler, a GPU, root, another
# system or a client that the test environment lacks. `make test-deploy` covers those of deploy.md,
# and test_ui.py the one that serves a page until Ctrl-C.
CANNOT_RUN = {
    "README.md": ["make demo"],
    "docs/deploy.md": [
        "tar -xf",
        "docker compose up",
        "sudo tar",
        "deploy/vm/user-data.sh",
        "cd deploy/gce",
        "kubectl apply",
        "export PATH=~/trawl/bin",
    ],
    "docs/gpu.md": ["make build build-cuda", "tar -xf", "python3 bench/gpu/run.py"],
    "docs/report.md": ["trawl ui"],
    "docs/sql.md": ["sqlite3"],
}

# The pages whose `python` needs the packages of an environment.
ENVIRONMENTS = {"docs/wandb.md": "python"}

# A person types the next command only once a server has said that it is ready.
AWAIT_SERVER = """
await_server() {
  until grep -Eqs 'listening on|connected|Server is ready' "$1"; do kill -0 $!; sleep 0.02; done
}
"""

FIRST_DAY = datetime.date(2023, 1, 2)
DAYS = 280
NEWER_DAYS = 287
STORES = {"north": 50, "south": 100}
WEEK = [0, 2, 4, 6, 10, 18, -8]
VERSE = "ROMEO:\nBut soft, what light through yonder window breaks?\n\n"


def blocks(page: str, language: str = r"\w+") -> list[str]:
    pattern = rf"^```{language}\n(.*?)^```$"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(page: str) -> list[str]:
    """The commands of a page that can run here, without their comments."""
    excluded = tuple(CANNOT_RUN.get(page, []))
    text = "".join(block for block in blocks(page, "sh") if not block.startswith(excluded))
    lines = re.sub(r"(^| +)# .*", "", text, flags=re.MULTILINE).replace("\\\n", " ").splitlines()
    return [line for line in lines if line]


def date(day: int) -> str:
    return str(FIRST_DAY + datetime.timedelta(day))


def expected(level: float, day: int) -> float:
    """The value of a made-up series on a day, before its noise."""
    return level + WEEK[day % 7]


def write_tables(folder: Path) -> None:
    """Every series repeats weekly around a level of its own."""
    noise = random.Random(0)

    def write(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
        lines = [header, *(",".join(map(str, row)) for row in rows)]
        (folder / name).write_text("\n".join(lines) + "\n")

    def series(level: float, days: int) -> list[float]:
        return [round(expected(level, day) + noise.gauss(0, 0.5), 2) for day in range(days)]

    def dated(values: list[float], *labels: object) -> list[list[object]]:
        return [[date(day), *labels, value] for day, value in enumerate(values)]

    sales = [row for store, level in STORES.items() for row in dated(series(level, DAYS), store)]
    write("sales.csv", "date,store,units", sales)

    silver = [[*row, 1000 + day % 5] for day, row in enumerate(dated(series(30, NEWER_DAYS)))]
    write("silver.csv", "date,close,volume", silver[:DAYS])
    write("prices.csv", "date,close,volume", silver[:DAYS])
    write("today.csv", "date,close,volume", silver)

    write("air.csv", "date,T", dated([20.5, -200, *series(20, 30)]))
    write("shop.csv", "date,units", [row for row in dated(series(50, 100)) if row[0] != date(40)])

    pairs = [(shop, product) for shop in (1, 2) for product in ("tea", "jam")]
    orders = [row for pair in pairs for row in dated(series(50, 100), *pair)]
    write("orders.csv", "date,shop,product,units", orders)
    meters = zip(map(date, range(100)), series(50, 100), series(100, 100), strict=True)
    write("meters.csv", "date,north,south", meters)
    years = ",".join(map(str, range(1980, 2024)))
    write("gdp.csv", f"country,{years}", [[name, *series(50, 44)] for name in ("Chile", "Kenya")])
    heading = "@attribute name string\n@attribute start date\n@frequency daily\n@data\n"
    histories = [
        f"{name}:{date(0)} 00-00-00:{','.join(map(str, series(50, 100)))}\n"
        for name in ("T1", "T2")
    ]
    (folder / "tourism.tsf").write_text(heading + "".join(histories))

    weeks = [[date(7 * week), units] for week, units in enumerate(series(50, 100))]
    tables = {"Weekly": [["date", "units"], *weeks], "Totals": [["a", "b"], [1, 2], [3, 4]]}
    write_workbook(folder / "report.xlsx", {name: sheet(rows) for name, rows in tables.items()})
    shutil.copy(Path(__file__).parent / "cases/formats/table.parquet", folder / "sales.parquet")

    def room(steps: int) -> Iterable[tuple[int, int, int]]:
        for step in range(steps):
            occupied = step // 20 % 2
            yield 400 * occupied + noise.randrange(50), 500 + noise.randrange(50), occupied

    write("office.csv", "light,co2,occupied", room(2000))
    write("new_readings.csv", "light,co2", (row[:2] for row in room(40)))


def write_examples(folder: Path, samples: Path) -> None:
    """Tones stand in for spoken digits, and lying and standing bars for cats and dogs."""

    def copy(source: str, numbers: range, target: str, prefix: str = "") -> None:
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number in numbers:
            (file,) = (samples / source).glob(f"{number}.*")
            shutil.copy(file, folder / target / f"{prefix}{file.name}")

    for source, digit in [("tones/low", "one"), ("tones/high", "two")]:
        copy(source, range(14), f"digits/train/{digit}")
        copy(source, range(14, 18), f"digits/test/{digit}")
        copy(source, range(18, 20), "new_clips", f"{digit}-")
    for source, pet in [("bars/lying", "cat"), ("bars/standing", "dog")]:
        copy(source, range(10), f"pets/{pet}")
        copy(source, range(10, 12), "new_photos", f"{pet}-")
    (folder / "plays.txt").write_text(VERSE * 100)


@dataclass
class Session:
    """A page whose commands have all succeeded. The servers that they started are still running."""

    box: Sandbox
    transcript: list[tuple[str, Path]]
    addresses: dict[str, str]

    def printed(self, start: str, stream: str = ".out") -> str:
        """The output of the one command that starts with these words."""
        (stem,) = [stem for command, stem in self.transcript if command.startswith(start)]
        return stem.with_suffix(stream).read_text()

    def file(self, name: str) -> str:
        return (self.box.folder / name).read_text()


def type_page(box: Sandbox, page: str) -> Session:
    addresses: dict[str, str] = {}
    for port in ["7411", "7412", "9090"]:
        while (address := free_address()) in addresses.values():
            pass
        addresses[port] = address

    def localised(text: str) -> str:
        text = re.sub(r"[\w.]+:(7411|7412|9090)\b", lambda found: addresses[found[1]], text)
        return text.replace("/var/lib/trawl", str(box.folder / "state"))

    for block in blocks(page):
        if named := re.match(r"# (\w+\.\w+)\n", block):
            (box.folder / named[1]).write_text(localised(block))

    script = AWAIT_SERVER
    transcript = []
    for number, command in enumerate(commands(page)):
        stem = box.folder / f"command-{number}"
        transcript.append((command, stem))
        is_server = command.endswith("&")
        if is_server and command.startswith("trawl-coordinator") and "--listen" not in command:
            command = command.replace("&", "--listen 127.0.0.1:7411 &")
        script += f"{{ {localised(command)}\n}} >{stem.name}.out 2>{stem.name}.err\n"
        script += f"await_server {stem.name}.err\n" if is_server else ""

    prometheus = shutil.which("prometheus")
    assert prometheus, "prometheus is not on PATH; `make test` supplies it"
    path = [BIN, Path(sys.executable).parent, Path(prometheus).parent, box.environment["PATH"]]
    if page in ENVIRONMENTS:
        path.insert(1, environment_bin(ENVIRONMENTS[page]))
    shell = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=box.folder,
        env=box.environment | {"PATH": ":".join(map(str, path))},
        stdin=subprocess.DEVNULL,
        timeout=5 * PATIENCE_SECONDS,
    )
    logs = [(command, stem.with_suffix(".err")) for command, stem in transcript]
    last, log = [(command, log) for command, log in logs if log.exists()][-1]
    assert shell.returncode == 0, f"{last}\n{log.read_text()}"
    return Session(box, transcript, addresses)
