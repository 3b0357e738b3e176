"""Connects the real `wandb` package to a Trawl run. It needs Python 3.7 or later.

`wandb.init` makes one of W&B's disabled runs, which starts no process and calls no server. The
bridge locks the trial's values into that run's config, as W&B's agent does, and copies what the run
logs to TRAWL_METRICS_FILE. With TRAWL_WANDB=online it does the same to an ordinary run.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

from trawl_wandb_recorder import Recorder, flatten, send

# The arguments of `wandb.init` that a disabled run forgets, and the settings that they stand for.
SETTINGS = {
    "entity": "entity",
    "group": "run_group",
    "id": "run_id",
    "job_type": "run_job_type",
    "name": "run_name",
    "notes": "run_notes",
    "project": "project",
    "tags": "run_tags",
}


def stop(reason: str) -> NoReturn:
    """Ends the program. It would train on its defaults if it could catch an exception instead."""
    print(f"trawl: {reason}", file=sys.stderr, flush=True)
    os._exit(1)


@contextlib.contextmanager
def relying_on(wandb: Any) -> Iterator[None]:
    """Surrounds code that needs more of wandb than its public interface."""
    try:
        yield
    except (AttributeError, KeyError, TypeError) as error:
        version = getattr(wandb, "__version__", "of an unknown version")
        stop(
            f"Trawl cannot connect to wandb {version} in {wandb.__file__} ({error!r}); "
            "install a version that it knows, such as wandb==0.25.1"
        )


def bridge_folder() -> Path:
    return Path(os.environ["TRAWL_WANDB_BRIDGE"])


def trial_parameters() -> dict[str, Any]:
    if "TRAWL_PRELOAD_FD" in os.environ:
        # This process was to be shared by all trials. Once it exits, each gets its own.
        stop("each trial loads its imports afresh, because they call wandb.init")
    return dict(json.loads(Path(os.environ["TRAWL_PARAMETERS_FILE"]).read_bytes()))


def forget_agents_file() -> None:
    """A disabled run would take the file's values for a conflict with config-defaults.yaml."""
    os.environ.pop("WANDB_SWEEP_PARAM_PATH", None)


def files_folder() -> Path:
    return Path(os.environ.get("PWD", "."), "wandb-files").absolute()


def is_silent_rank(arguments: Mapping[str, Any]) -> bool:
    """Distributed programs disable `wandb` in all their processes but the first."""
    if (arguments.get("mode") or os.environ.get("WANDB_MODE")) != "disabled":
        return False
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return bool(distributed.get_rank())
    return any(os.environ.get(name, "0") not in ("0", "-1") for name in ("RANK", "LOCAL_RANK"))


def keep_model(name: str, files: Mapping[Path, Any]) -> None:
    """Copies a model's files among the run's own, in place of its earlier version."""
    folder = files_folder() / "artifacts" / Path(name).name.replace("..", "_")
    shutil.rmtree(folder, ignore_errors=True)
    for path, source in files.items():
        if source and not path.is_absolute() and ".." not in path.parts:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / path)


def log_model(path: Any, name: str | None = None, *_: Any, **__: Any) -> None:
    top = Path(path).absolute()
    base, paths = (top, top.rglob("*")) if top.is_dir() else (top.parent, iter([top]))
    # The path may be an address, or may be `run.dir`, which has the earlier versions.
    copies = files_folder() / "artifacts"
    files = [file for file in paths if file.is_file() and copies not in file.parents]
    if files:
        keep_model(name or top.name, {file.relative_to(base): file for file in files})


def log_artifact(
    artifact_or_path: Any, name: str | None = None, type: str | None = None, *_: Any, **__: Any
) -> None:
    artifact = artifact_or_path
    kind = (getattr(artifact, "type", type) or "").lower()
    if not any(word in kind for word in ("model", "checkpoint", "weights")):
        return
    if isinstance(artifact, (str, os.PathLike)):
        log_model(artifact, name)
    else:
        entries = artifact.manifest.entries.values()
        keep_model(artifact.name, {Path(entry.path): entry.local_path for entry in entries})


def followed_by(function: Any, observer: Callable[..., object]) -> Callable[..., Any]:
    """Returns `function`, made to pass its arguments to `observer` too."""

    def both(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs) if function else None
        observer(*args, **kwargs)
        return result

    return both


class Bridge:
    """Replaces `wandb.init`, and the calls that would need W&B's server."""

    def __init__(self, wandb: Any, after_import: Callable[..., None]) -> None:
        self.wandb = wandb
        self.after_import = after_import
        self.is_online = os.environ.get("TRAWL_WANDB") == "online"
        self.real_init = wandb.init
        self.run: Any = None
        self.process = 0
        self.follows_tensorboard = False

    def install(self) -> None:
        wandb = self.wandb
        forget_agents_file()

        @functools.wraps(self.real_init)
        def init(*args: Any, **kwargs: Any) -> Any:
            return self.init(inspect.signature(self.real_init).bind(*args, **kwargs).arguments)

        wandb.init = wandb.sdk.init = wandb.sdk.wandb_init.init = init
        wandb.sweep, wandb.agent = self.sweep, self.agent
        if self.is_online:
            return
        os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
        wandb.login = wandb.sdk.login = lambda *_, **__: True
        wandb.Api.__init__ = self.refusal("wandb.Api")
        wandb.sdk.internal.internal_api.Api.execute = self.refusal("This call")
        wandb.Artifact.wait = lambda artifact, *_, **__: artifact

    def refusal(self, what: str) -> Callable[..., NoReturn]:
        def refuse(*_: Any, **__: Any) -> NoReturn:
            raise self.wandb.Error(
                f"{what} needs W&B's server, and Trawl keeps a run on its machine; "
                "to allow it, set TRAWL_WANDB=online for `trawl run` or for the worker"
            )

        return refuse

    def init(self, arguments: dict[str, Any]) -> Any:
        wandb = self.wandb
        # A fork of a preloaded process has had the variable set again.
        forget_agents_file()
        is_silent = is_silent_rank(arguments)
        if self.is_online:
            run = self.real_init(**arguments)
        else:
            is_active = self.process == os.getpid() and wandb.run is self.run
            if is_active and arguments.get("reinit") in (None, False, "default", "return_previous"):
                return self.run
            run = self.start_disabled_run(arguments)
        if run is not self.run:
            self.run, self.process = run, os.getpid()
            with relying_on(wandb):
                self.connect(run, (lambda _: None) if is_silent else send)
            if not is_silent and (
                arguments.get("sync_tensorboard") or arguments.get("tensorboard")
            ):
                self.follow_tensorboard()
        return run

    def start_disabled_run(self, arguments: dict[str, Any]) -> Any:
        wandb = self.wandb
        wandb.run = None
        # Older versions of wandb would start their service even for a disabled run.
        os.environ.update(WANDB_MODE="disabled", WANDB_DISABLE_SERVICE="true")
        run = self.real_init(mode="disabled")
        os.environ["WANDB_MODE"] = "offline"
        config = wandb.helper.parse_config(
            arguments.get("config") or {},
            include=arguments.get("config_include_keys"),
            exclude=arguments.get("config_exclude_keys"),
        )
        run.config.update(config, allow_val_change=True)
        with relying_on(wandb):
            self.complete_disabled_run(run, arguments)
        return run

    def complete_disabled_run(self, run: Any, arguments: dict[str, Any]) -> None:
        """Gives a disabled run what scripts expect of an offline one."""
        wandb = self.wandb
        files = files_folder()
        files.mkdir(exist_ok=True)
        settings = {SETTINGS[name]: arguments[name] for name in SETTINGS if arguments.get(name)}
        settings.update(mode="offline", sweep_id=os.environ.get("WANDB_SWEEP_ID"))
        # Versions of wandb differ in where they keep these, and a trial's result needs none.
        for owner, name, value in [
            *((run._settings, name, value) for name, value in settings.items()),
            (run._settings, "x_files_dir", str(files)),
            (run, "dir", str(files)),
        ]:
            with contextlib.suppress(Exception):
                setattr(owner, name, value)

        run._finish = run.finish
        run.use_artifact = self.refusal("use_artifact")
        run.use_model = self.refusal("use_model")
        run.log_model = log_model
        run.log_artifact = wandb.log_artifact = followed_by(run.log_artifact, log_artifact)
        for name in ("use_artifact", "use_model", "log_model", "link_model", "mark_preempting"):
            setattr(wandb, name, getattr(run, name))
        # Another process that is handed the run starts one of its own.
        run.__reduce_ex__ = lambda _: (wandb.init, ())
        move_staging_folders(wandb)

    def connect(self, run: Any, send: Callable[[Any], None]) -> None:
        wandb = self.wandb
        # Before wandb merged nested values with their defaults, its agent replaced them.
        lock = getattr(type(run.config), "merge_locked", None) or type(run.config).update_locked
        lock(run.config, trial_parameters(), user="sweep", _allow_val_change=True)

        recorder = Recorder(json.loads((bridge_folder() / "resumed.json").read_bytes()), send)
        summary_type = wandb.sdk.wandb_summary.Summary
        if isinstance(run.summary, summary_type):
            run.log = followed_by(run.log, recorder.log)
        else:
            run.summary = summary_type(lambda: recorder.summary)

            def log(data: Any, step: Any = None, commit: Any = None, sync: Any = None) -> None:
                if not isinstance(data, Mapping):
                    raise TypeError("wandb.log must be passed a dictionary")
                recorder.log(data, step, commit)
                run._step = recorder.step

            run.log = log
        update = followed_by(run.summary._update_callback, recorder.update_summary)
        run.summary._set_update_callback(update)
        run.define_metric = followed_by(run.define_metric, recorder.define_metric)
        if wandb.run is run:
            wandb.log, wandb.summary, wandb.define_metric = run.log, run.summary, run.define_metric

    def follow_tensorboard(self) -> None:
        """Sends on the scalars that W&B would read from a SummaryWriter's files."""
        if self.follows_tensorboard:
            return
        self.follows_tensorboard = True

        def add_scalar(_: Any, tag: str, scalar_value: Any, *__: Any, **___: Any) -> None:
            send(dict(flatten(tag, scalar_value)))

        def patch(module: Any) -> None:
            writer = module.SummaryWriter
            writer.add_scalar = followed_by(writer.add_scalar, add_scalar)

        for name in ("torch.utils.tensorboard.writer", "tensorboardX.writer"):
            self.after_import(name, patch)

    def sweep(self, sweep: Any, *_: Any, **__: Any) -> str:
        """Stands in for `wandb.sweep`, since the sweep that counts is the one that Trawl runs."""
        wanted = (sweep() if callable(sweep) else sweep).get("parameters", {})
        given = trial_parameters()
        missing = ", ".join(repr(name) for name in wanted if name not in given)
        if missing:
            reason = (
                f"the script's own sweep has the parameters {missing}, and this trial has "
                "no value for them; copy them into the sweep file"
            )
            if not any(name in given for name in wanted):
                stop(reason)
            print(f"trawl: {reason}", file=sys.stderr)
        return os.environ.get("WANDB_SWEEP_ID", "trawl")

    def agent(self, sweep_id: str, function: Any = None, *_: Any, **__: Any) -> NoReturn:
        """Stands in for `wandb.agent`. A trial is one call of the function, and nothing after."""
        if function is None:
            stop(
                "wandb.agent has no function to call; "
                "give Trawl the sweep file that names the training program instead"
            )
        function()
        self.wandb.finish()
        sys.exit()


def move_staging_folders(wandb: Any) -> None:
    """Has wandb stage media and artifacts in the run's folder, which even a kill does not leave."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("wandb.")]
    values = (value for owner in (wandb.Artifact, *modules) for value in vars(owner).values())
    for staging in [value for value in values if type(value) is tempfile.TemporaryDirectory]:
        if bridge_folder() not in Path(staging.name).parents:
            shutil.rmtree(staging.name, ignore_errors=True)
            staging.name = tempfile.mkdtemp(dir=bridge_folder())


def install(wandb: Any, after_import: Callable[..., None]) -> None:
    with relying_on(wandb):
        wandb._trawl_bridge = Bridge(wandb, after_import)
        wandb._trawl_bridge.install()
