"""Runs the `trawl` command, shows its events, and turns its errors into exceptions."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from trawl._display import Display, choose_display
from trawl._errors import BY_KIND, Error, Interrupted
from trawl._programs import find_command

Json = dict[str, Any]
FilePath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Where a sweep runs. All but `token` and `quiet` are the command's flags of that name."""

    server: str | None
    state: FilePath | None
    token: str | None
    token_file: FilePath | None
    certificate: FilePath | None
    insecure: bool
    cores: int | None
    device: str | None
    quiet: bool


def absolute(path: FilePath | None) -> Path | None:
    return None if path is None else Path(path).expanduser().absolute()


def _flag_words(flags: Mapping[str, object]) -> Iterator[str]:
    for name, given in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                yield flag
            elif value == "":
                yield from (flag, "")
            elif value is not None and value is not False:
                # Joined to its flag, a value cannot be taken for another flag.
                yield f"{flag}={value}"


@dataclass
class Call:
    """One run of the command. It gathers what the command's events say."""

    display: Display
    # Rewrites a message in the caller's terms. A message that becomes empty is not shown.
    reword: Callable[[str], str] = str
    stdin: str = field(default="", repr=False)
    on_start: Callable[[str], None] = lambda sweep: None
    sweep: str | None = None  # The id of the first sweep that the command followed.
    error: Error | None = None

    def receive(self, line: str) -> None:
        # A crash, or a library in the command, prints plain text.
        event: Json = json.loads(line) if line.startswith('{"event"') else {"text": line.rstrip()}
        match event.get("event"):
            case "progress":
                if self.sweep is None:
                    self.sweep = event["sweep"]["id"]
                    self.on_start(event["sweep"]["id"])
                self.display.progress(event["progress"], event["text"])
            case "progress_end":
                self.display.end_progress()
            case "error":
                self.error = BY_KIND.get(event["kind"], Error)(self.reword(event["text"]))
            case None if line.startswith("error: "):
                self.error = Error(self.reword(event["text"].removeprefix("error: ")))
            case _ if text := self.reword(event.get("text", "")):
                self.display.message(text)

    def follow(self, process: "subprocess.Popen[str]") -> None:
        """Reads events until the command exits. Ctrl-C is passed on, and raised once it has."""
        assert process.stderr
        interrupted = False
        while True:
            try:
                for line in process.stderr:
                    self.receive(line)
                process.wait()
                break
            except KeyboardInterrupt:
                interrupted = True
                process.terminate()
            except BaseException:
                process.terminate()
                raise
        if interrupted:
            raise Interrupted(str(self.error or "interrupted"))


@dataclass(frozen=True)
class Connection:
    """The options of a call, fixed so that a later change of folder or variables is harmless."""

    server: str
    state: Path
    flags: Mapping[str, object]
    worker_flags: Mapping[str, object]
    token: str | None = field(repr=False)
    quiet: bool

    def __getstate__(self) -> dict[str, object]:
        """A sweep may be pickled with a function that uses it, and its token must stay behind."""
        return vars(self) | {"token": None}

    @staticmethod
    def of(options: Options) -> "Connection":
        if unknown := sorted(options.keys() - Options.__optional_keys__):
            raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
        named = absolute(options.get("state"))
        server = options.get("server") or ("" if named else os.environ.get("TRAWL_SERVER", ""))
        state = named or Path.cwd() / ".trawl"
        flags = {
            "server": server,
            "state": state,
            "token_file": absolute(options.get("token_file")),
            "certificate": absolute(options.get("certificate")),
            "insecure": options.get("insecure"),
        }
        return Connection(
            server=server,
            state=state,
            flags=flags,
            worker_flags={"cores": options.get("cores"), "device": options.get("device")},
            token=options.get("token"),
            quiet=options.get("quiet", False),
        )

    def run(
        self,
        command: str,
        operands: Iterable[object] = (),
        flags: Mapping[str, object] | None = None,
        *,
        call: Call | None = None,
    ) -> str:
        """Returns what the command prints, even if it ran a sweep in which no trial completed."""
        call = call or Call(choose_display(self.quiet))
        words = [*_flag_words({**self.flags, **(flags or {})})]
        if operands := [*map(str, operands)]:
            words += ["--", *operands]
        environment = dict(os.environ)
        if self.token is not None:
            environment.pop("TRAWL_TOKEN_FILE", None)
            environment["TRAWL_TOKEN"] = self.token
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(call.stdin.encode(errors="replace"))
            given.seek(0)
            # In a session of its own, the command gets each Ctrl-C once, and from us.
            with subprocess.Popen(
                [find_command(), "--messages=json", command, *words],
                stdin=given,
                stdout=printed,
                stderr=subprocess.PIPE,
                env=environment,
                start_new_session=True,
                encoding="utf-8",
                errors="replace",
            ) as process:
                call.follow(process)
            printed.seek(0)
            output = printed.read().decode(errors="replace")
        if call.error:
            raise call.error
        if process.returncode != 0 and not (process.returncode == 1 and output):
            raise Error(f"'trawl {command}' ended with status {process.returncode}")
        return output

    def json(self, command: str, *operands: object) -> Json:
        """Returns the command's JSON, which holds all that its notes would say."""
        text = self.run(command, operands, {"format": "json"}, call=Call(Display()))
        document: Json = json.loads(text)
        return document
