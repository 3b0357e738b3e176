"""What the benchmark does with a card. A stage that fails says so, and the rest go on."""

from dataclasses import asdict, dataclass, field, replace

from agreement import Agreement, blames_graphs, check_alone, check_together
from report import Report
from sweep import Sweep, Timing
from timer import Timer

# A sweep stops at the end of an epoch once it has run for so long.
TRAWL_SECONDS = 15
LONE_RUN_SECONDS = 2
# One run of one model counts as hung after so long. The small models have loaded the libraries.
LONE_CHECK_SECONDS = 25
# A profile names this many kernels, and adds up the rest.
PROFILE_ROWS = 20


@dataclass
class Group:
    """Models that one command checks, which are the small ones or a sweep's, and how they fared."""

    names: list[str]
    sweep: Sweep | None = None
    graphs: bool = True  # False if graphs are to blame for a failure.
    passed: bool = True  # Whether every model passed every check, with that choice of graphs.
    trains_alone: bool = True  # Whether any model gave numbers, right or wrong.
    trains_together: bool = True

    @property
    def command(self) -> str:
        return "compare" if self.sweep else "check"

    @property
    def settings(self) -> dict[str, float]:
        return (asdict(self.sweep) if self.sweep else {}) | {"graphs": int(self.graphs)}

    @property
    def label(self) -> str:
        """Names a sweep, with whatever a reader of its figures must know."""
        notes = {"without graphs": not self.graphs, "FAILED ITS CHECK": not self.passed}
        return ", ".join([self.names[0], *(note for note, holds in notes.items() if holds)])


@dataclass
class Stages:
    timer: Timer
    report: Report
    slots: int
    groups: list[Group] = field(default_factory=list)

    def sweeps(self) -> list[tuple[Sweep, Group]]:
        return [(group.sweep, group) for group in self.groups if group.sweep and group.trains_alone]

    def rows(self, what: str, command: str, **settings: float) -> list[list[str]]:
        output = self.timer.run(command, **settings)
        if output.failure:
            self.report.problems.append(f"{what}: {output.failure}")
        return output.rows

    def record(self, group: Group, how: str, agreements: list[Agreement]) -> None:
        for name, each in zip(group.names, agreements, strict=True):
            difference = f"{each.difference:.1e}" if each.trained else "none"
            self.report.row([name, how, "yes" if each.passed else "NO", difference, each.where])
            if not each.passed:
                amount = f" differs by {difference}" if each.trained else ""
                self.report.problems.append(f"{name}, {how}: {each.where}{amount}")

    def start_checks(self, heading: str) -> None:
        self.report.table(heading, "Model", "Trained", "Passed", "Difference", "Where")

    def check_alone(self, sweeps: list[Sweep]) -> None:
        names = [name for (name,) in self.rows("Starting the program", "models")]
        if not names:
            return
        self.groups = [Group(names), *(Group([sweep.name], sweep) for sweep in sweeps)]
        self.start_checks("Largest relative difference from the CPU, one run at a time")
        for group in self.groups:
            timer = replace(self.timer, limit=LONE_CHECK_SECONDS) if group.sweep else self.timer
            results = []
            for graphs, how in enumerate(["without graphs", "with graphs"]):
                settings = group.settings | {"graphs": graphs}
                results.append(check_alone(timer, group.command, len(group.names), **settings))
                self.record(group, how, results[-1])
            group.graphs = not any(map(blames_graphs, *results))
            group.passed = all(each.passed for each in results[group.graphs])
            group.trains_alone = any(each.trained for each in results[group.graphs])

    def check_as_a_worker(self) -> None:
        if self.groups and self.groups[0].passed:
            for (seconds,) in self.rows("A worker's start-up check", "start"):
                self.report.line(f"\nA worker's start-up check passes in {float(seconds):.1f} s.")

    def profile(self) -> None:
        for sweep, group in self.sweeps():
            rows = self.rows(f"The profile of {sweep.name}", "profile", **group.settings)
            kernels = [(f"`{name[:100]}`", float(calls), float(time)) for name, calls, time in rows]
            lines = [(kernel[0], [kernel]) for kernel in kernels[:PROFILE_ROWS]]
            lines += [("The rest", kernels[PROFILE_ROWS:]), ("All", kernels)]
            self.report.table(f"A lone training step of {group.label}", "Kernel", "Calls", "µs")
            for name, own in lines if kernels else []:
                totals = sum(calls for _, calls, _ in own), sum(time for _, _, time in own)
                self.report.row([name, *(f"{total:,.1f}" for total in totals)])

    def check_together(self) -> None:
        self.start_checks(f"Largest relative difference from the CPU, {self.slots} runs at once")
        for group in self.groups:
            if not group.trains_alone:
                continue
            models = len(group.names)
            results = check_together(
                self.timer, group.command, models, self.slots, **group.settings
            )
            self.record(group, "together", results)
            group.passed &= all(each.passed for each in results)
            group.trains_together = any(each.trained for each in results)

    def time(self) -> list[tuple[Sweep, str, float]]:
        """Returns each sweep that ran with every slot full, with its label and its speed."""
        self.report.table(
            "Trawl's training windows a second",
            *("Sweep", "One run at a time", "Busy cores", f"{self.slots} runs", "Busy cores"),
        )
        speeds = []
        for sweep, group in self.sweeps():
            _, lone_cells = self.speed(group, 1, LONE_RUN_SECONDS)
            speed, cells = self.speed(group, self.slots, TRAWL_SECONDS)
            self.report.row([group.label, *lone_cells, *cells])
            if speed:
                speeds.append((sweep, group.label, speed))
        return speeds

    def speed(self, group: Group, slots: int, seconds: float) -> tuple[float | None, list[str]]:
        what = f"Timing {group.names[0]}, {slots} at a time"
        settings = group.settings | {"slots": slots, "seconds": seconds}
        rows = self.rows(what, "time", **settings) if slots == 1 or group.trains_together else []
        if not rows:
            return None, ["none", "none"]
        windows, taken, busy = map(float, rows[0])
        speed = Timing(int(windows), taken).speed
        return speed, [f"{speed:,.0f}", f"{busy / taken:.1f}"]
