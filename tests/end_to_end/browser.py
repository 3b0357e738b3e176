"""Headless Chromium with no network but loopback, driven through its DevTools pipe."""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

CHROMIUM = os.environ.get("TRAWL_CHROMIUM") or shutil.which("chromium")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--window-size=1280,900",
    "--hide-scrollbars",
]
PATIENCE_SECONDS = 120

# Resolves, with the milliseconds since the page was asked for, once its last figure is drawn.
DRAWN = """new Promise((done) => new PerformanceObserver((list) => {
  for (const mark of list.getEntriesByName("drawn")) done(mark.startTime);
}).observe({type: "mark", buffered: true}))"""
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
CLICKED = 'new Promise((done) => addEventListener("click", done, {capture: true, once: true}))'

# The keys on which the browser itself acts.
KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowUp": 38, "ArrowDown": 40}

Point = tuple[float, float]


@dataclass(frozen=True)
class Screen:
    width: int = 1280
    height: int = 900
    touch: bool = False
    dark: bool = False


DESKTOP = Screen()
PHONE = Screen(width=390, height=844, touch=True)


class Browser:
    def __init__(self, profile: Path) -> None:
        assert CHROMIUM, "install Chromium, or name it in TRAWL_CHROMIUM"
        ours, theirs = socket.socketpair()
        flags = [*FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # It reads descriptor 3 and writes to 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&0', "sh", CHROMIUM, *flags]
        with theirs:
            self.process = subprocess.Popen(
                command, stdin=theirs.fileno(), stderr=subprocess.DEVNULL
            )
        ours.settimeout(PATIENCE_SECONDS)
        self.pipe, self.unread = ours, b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.tab: dict[str, str] = {}
        self.screen = DESKTOP
        self.events: list[dict[str, Any]] = []

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            received = self.pipe.recv(1 << 20)
            assert received, "Chromium has exited"
            self.unread += received
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method: str, **params: Any) -> None:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.pipe.sendall(json.dumps(request).encode() + b"\0")

    def call(self, method: str, **params: Any) -> Any:
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def visit(self, url: str, screen: Screen = DESKTOP) -> None:
        """Loads a page in a new tab, and closes the last."""
        self.leave()
        self.tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **self.tab)
        for domain in ["Page", "Runtime", "Network", "Log"]:
            self.call(f"{domain}.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.emulate(screen)
        self.events = []
        # The blank page may finish loading late, so the event must be this page's own.
        loaded = (self.call("Page.navigate", url=url)["loaderId"], "load")
        while loaded not in [(e["loaderId"], e["name"]) for e in self.seen("Page.lifecycleEvent")]:
            self.receive()
        assert not self.seen("Runtime.exceptionThrown")

    def leave(self) -> None:
        self.session = {}
        if self.tab:
            self.call("Target.closeTarget", **self.tab)
        self.tab = {}

    def emulate(self, screen: Screen) -> None:
        self.screen = screen
        size = {"width": screen.width, "height": screen.height, "deviceScaleFactor": 1}
        self.call("Emulation.setDeviceMetricsOverride", mobile=screen.touch, **size)
        self.call("Emulation.setTouchEmulationEnabled", enabled=screen.touch)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if screen.dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def open(self, page: Path, screen: Screen = DESKTOP) -> float:
        """Opens a report, which must neither fail nor fetch. Returns the seconds taken."""
        self.visit(page.as_uri(), screen)
        milliseconds: float = self.evaluate(DRAWN)
        assert not self.seen("Log.entryAdded")
        urls = {event["request"]["url"] for event in self.seen("Network.requestWillBeSent")}
        assert {url for url in urls if not url.startswith("data:")} == {page.as_uri()}
        return milliseconds / 1000

    def evaluate(self, expression: str) -> Any:
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        assert not self.seen("Runtime.exceptionThrown"), self.seen("Runtime.exceptionThrown")
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        found: list[str] = self.evaluate(
            f"[...document.querySelectorAll({selector!r})].map((e) => e.textContent)"
        )
        return found

    def text(self, selector: str) -> str:
        """The text of all that match, which is empty if none does."""
        return " ".join(self.texts(selector))

    def locate(self, selector: str, across: float = 0.5, down: float = 0.5) -> Point:
        """Brings an element into view, and returns the point at those shares of its size."""
        x, y = self.evaluate(f"""(() => {{
          const element = document.querySelector({selector!r});
          const {{top, bottom}} = element.getBoundingClientRect();
          if (top < 0 || bottom > innerHeight - 80) element.scrollIntoView({{block: "center"}});
          const box = element.getBoundingClientRect();
          return [box.left + {across} * box.width, box.top + {down} * box.height];
        }})()""")
        self.evaluate(PAINTED)
        return x, y

    def drag(self, start: Point, end: Point, steps: int = 4) -> None:
        """Presses, moves and lets go, with a finger if the screen takes touch."""
        path = [
            {
                axis: a + (b - a) * step / max(steps, 1)
                for axis, a, b in zip("xy", start, end, strict=True)
            }
            for step in range(steps + 1)
        ]
        if self.screen.touch:
            # Waiting for this on a busy machine would turn a tap into a long press.
            self.send("Input.dispatchTouchEvent", type="touchStart", touchPoints=path[:1])
            for point in path[1:]:
                self.call("Input.dispatchTouchEvent", type="touchMove", touchPoints=[point])
            # The finger rests before it lifts. A fling would go on, and swallow the next tap.
            if steps:
                time.sleep(0.15)
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            held = {"button": "left", "clickCount": 1}
            self.call("Input.dispatchMouseEvent", type="mousePressed", **held, **path[0])
            for point in path[1:]:
                self.call("Input.dispatchMouseEvent", type="mouseMoved", button="left", **point)
            self.call("Input.dispatchMouseEvent", type="mouseReleased", **held, **path[-1])
        self.evaluate(PAINTED)

    def click(self, target: str | Point) -> None:
        """Clicks or taps a point, or the middle of an element."""
        point = self.locate(target) if isinstance(target, str) else target
        # A tap becomes a click only some time after the finger has lifted.
        self.evaluate(f"void (window.clicked = {CLICKED})")
        self.drag(point, point, steps=0)
        self.evaluate(f"window.clicked.then(() => {PAINTED})")

    def press(self, selector: str, *keys: str, shift: bool = False) -> None:
        """Puts the focus on an element, unless the selector is empty, and presses the keys."""
        if selector:
            self.evaluate(f"document.querySelector({selector!r}).focus()")
        for key in keys:
            typed = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            event = {
                "key": key,
                "modifiers": 8 * shift,
                "windowsVirtualKeyCode": KEY_CODES.get(key, 0),
            }
            self.call("Input.dispatchKeyEvent", type="keyDown", text=typed, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, path: Path, height: int | None = None) -> None:
        """Saves the top of the page, or all of it, as a window of that height would show it."""
        screen = self.screen
        whole = height or self.evaluate("document.documentElement.scrollHeight")
        self.emulate(replace(screen, height=whole))
        self.evaluate(PAINTED)
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
        self.emulate(screen)

    def close(self) -> None:
        self.pipe.close()
        self.process.wait(PATIENCE_SECONDS)
