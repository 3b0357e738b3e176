"""Draws the budget benchmark's MASE against seconds, with a panel for each competition."""

from pathlib import Path
from statistics import fmean
from typing import Any

from budget_results import TITLES, TRAWL, Results, by_budget, peers
from matplotlib import rc_context
from matplotlib.figure import Figure

# ES-RNN won the M4 competition, and DeepAR leads the Monash archive's table for Tourism.
PUBLISHED = {"m4": ("ES-RNN", 0.893), "tourism": ("DeepAR", 1.409)}
TICKS = [10, 30, 100, 300, 600]
BLUE, ORANGE, GREY = "#1f63b5", "#b8560f", "#6b6b6b"
STYLE = {
    "font.size": 9,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    # Text stays text, and the same results give the same file.
    "svg.fonttype": "none",
    "svg.hashsalt": "trawl",
}


def label(axes: Any, text: str, at: tuple[float, float], color: str) -> None:
    axes.annotate(text, at, xytext=(6, 0), textcoords="offset points", va="center", color=color)


def draw_panel(axes: Any, results: Results, competition: str) -> None:
    axes.set(xscale="log", xlim=(5, 1500), xlabel="Seconds", title=TITLES[competition])
    axes.set_xticks(TICKS, [str(tick) for tick in TICKS])
    axes.minorticks_off()
    axes.margins(y=0.1)

    name, mase = PUBLISHED[competition]
    axes.axhline(mase, color=GREY, linewidth=0.8, linestyle="--")
    axes.annotate(
        f"{name}, published",
        (1, mase),
        xycoords=("axes fraction", "data"),
        xytext=(0, 3),
        textcoords="offset points",
        ha="right",
        color=GREY,
    )
    for name, score in peers(results, competition).items():
        axes.plot(score.seconds, score.mase, "s", color=ORANGE, markersize=5)
        label(axes, name, (score.seconds, score.mase), ORANGE)

    budgets = by_budget(results, competition).values()
    if not budgets:
        return
    seeds = [(score.seconds, score.mase) for scores in budgets for score in scores]
    means = [
        (fmean(s.seconds for s in scores), fmean(s.mase for s in scores)) for scores in budgets
    ]
    axes.plot(*zip(*seeds, strict=True), "o", color=BLUE, markersize=3.5)
    axes.plot(*zip(*means, strict=True), color=BLUE, linewidth=1.5)
    label(axes, TRAWL, means[-1], BLUE)


def draw(results: Results, file: Path) -> None:
    """The file's suffix chooses the format."""
    with rc_context(STYLE):
        figure = Figure(figsize=(8, 3.2), layout="constrained")
        panels = figure.subplots(ncols=len(TITLES))
        for axes, competition in zip(panels, TITLES, strict=True):
            draw_panel(axes, results, competition)
        panels[0].set_ylabel("MASE (lower is better)")
        figure.savefig(file, metadata={"Date": None, "Creator": None})
