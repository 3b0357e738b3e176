"""Reads Trawl's page as a user does, and has the sweeps that several of its tests share."""

import datetime
import json
from pathlib import Path

from browser import DESKTOP, Browser, Point, Screen
from harness import Json, Sandbox, waves

# Texts that overlap within a plot, that reach outside it, or that make the page scroll sideways.
LAYOUT_FAULTS = """(() => {
  const faults = [];
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth)
    faults.push("the page scrolls sideways");
  for (const plot of document.querySelectorAll(".plot")) {
    const own = plot.getBoundingClientRect();
    const labels = [...plot.querySelectorAll("text, .parallel-axis :is(b, .label)")]
      .map((label) => [label.textContent, label.getBoundingClientRect()]);
    labels.forEach(([text, a], place) => {
      if (a.left + 1 < own.left || a.right > own.right + 1) faults.push(`${text} is cut off`);
      for (const [other, b] of labels.slice(0, place)) {
        if (a.left + 1 < b.right && b.left + 1 < a.right && a.top + 1 < b.bottom &&
            b.top + 1 < a.bottom) faults.push(`${text} overlaps ${other}`);
      }
    });
  }
  return faults;
})()"""


def show(box: Sandbox, browser: Browser, *flags: str, screen: Screen = DESKTOP) -> str:
    """Writes a report and opens it. Returns what the command said."""
    _, said = box.trawl("report", "-o", "page.html", *flags)
    browser.open(box.folder / "page.html", screen)
    return said


def plot(label: str) -> str:
    """The selector of the plot that has this label."""
    return f'.plot:has(> [aria-label^="{label}."])'


def reading(browser: Browser, label: str, *keys: str) -> dict[str, str]:
    """The values that a plot shows after those keys. The one named "" is their title."""
    browser.press(f"{plot(label)} .surface", *keys)
    readout = f"{plot(label)} .readout"
    names, values = browser.texts(f"{readout} dt"), browser.texts(f"{readout} dd")
    return {"": browser.text(f"{readout} b")} | dict(zip(names, values, strict=True))


def last_readings(browser: Browser, label: str, count: int) -> list[dict[str, str]]:
    keys = ["End"] + ["ArrowLeft"] * (count - 1)
    return [reading(browser, label, key) for key in keys][::-1]


def ticks(browser: Browser, label: str, axis: str = "y") -> list[float]:
    return [float(text.replace(",", "")) for text in browser.texts(f"{plot(label)} .{axis} text")]


def column(browser: Browser, name: str, table: str = "#trials") -> list[str]:
    place = browser.texts(f"{table} th").index(name) + 1
    return browser.texts(f"{table} tbody td:nth-child({place})")


def selected(browser: Browser) -> int:
    return int(browser.text("#selected h2").removeprefix("Trial "))


def number(trial: Json) -> int:
    return int(trial["id"].split("-")[1])


def mark_of_selected(browser: Browser, within: str) -> Point:
    """A point on the selected trial's dot, or most of the way along its line."""
    browser.locate(within)
    x, y = browser.evaluate(f"""(() => {{
      const mark = document.querySelector({f"{within} .chosen"!r});
      const on = mark.matches("path") ? mark.getPointAtLength(0.9 * mark.getTotalLength())
                                      : {{x: mark.cx.baseVal.value, y: mark.cy.baseVal.value}};
      const corner = mark.ownerSVGElement.getBoundingClientRect();
      return [corner.left + on.x, corner.top + on.y];
    }})()""")
    return x, y


def write_days(box: Sandbox, target: str = "level") -> None:
    start = datetime.date(2023, 1, 1)
    rows = [f"{start + datetime.timedelta(day)},{value}\n" for day, value in enumerate(waves(400))]
    (box.folder / "series.csv").write_text(f"date,{target}\n" + "".join(rows))


def program(box: Sandbox, script: str, parameters: Json, **keys: object) -> str:
    """Writes a spec for a shell script, which has the parameters in the order of their names."""
    values = 'for a; do set -- "$@" "${a#*=}"; shift; done; '
    spec = {"command": ["sh", "script.sh", "${args}"], "program": "script.sh"}
    folder: Path = box.folder / "work"
    folder.mkdir(exist_ok=True)
    (folder / "script.sh").write_text(values + script)
    spec_text = json.dumps(spec | {"parameters": dict(sorted(parameters.items()))} | keys)
    (folder / "sweep.yaml").write_text(spec_text)
    return "work/sweep.yaml"
