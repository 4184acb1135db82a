"""Runs cases through tests/runner's program, which a driver may crash or hang."""

import dataclasses
import json
import os
import queue
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterable, Iterator

from suites import Case

Answer = dict[str, Any]
# The stand-in for AMD's kernel driver runs out of addresses after about 500 pipelines, and crashes.
CASES_PER_PROCESS = 200


class NoDevice(Exception):
    """The program did not get as far as making a device."""


@dataclasses.dataclass(frozen=True)
class Setup:
    """How the program is started."""

    build: Path
    mode: str = "run"  # or `compile` or `statistics`: see tests/runner/run.hpp
    bare: bool = False
    validate: bool = True
    prefix: Path | None = None  # whose layer is used, if not the build's
    environment: dict[str, str] = dataclasses.field(default_factory=dict)
    wrapper: tuple[str, ...] = ()
    timeout: float = 120  # seconds for a case

    def command(self) -> list[str]:
        options = [f"--mode={self.mode}", f"--bare={self.bare}", f"--validate={self.validate}"]
        program = self.build.resolve() / "tests/runner/case_runner"
        return [*self.wrapper, str(program), *options, f"--prefix={(self.prefix or self.build).resolve()}"]


class Runner:
    """One process at a time. After a crash or a hang, the next case starts another."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.start()

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self.cases_left = CASES_PER_PROCESS
        self.log = tempfile.TemporaryFile(buffering=0)
        environment = os.environ | self.setup.environment
        self.process = subprocess.Popen(
            self.setup.command(), env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log
        )
        greeting = self.exchange(b"")
        if "crashed" in greeting:
            raise NoDevice(greeting["log"].strip() or greeting["crashed"])
        self.device = f"{greeting['device'].split(' (')[0]}, {greeting['driver'].split(' (')[0]}".rstrip(", ")

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.log.close()

    def exchange(self, request: bytes) -> Answer:
        assert self.process.stdin and self.process.stdout
        hung = threading.Event()

        def give_up() -> None:
            hung.set()
            self.process.kill()

        watchdog = threading.Timer(self.setup.timeout, give_up)
        watchdog.start()
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
            line = self.process.stdout.readline()
        except BrokenPipeError:
            line = b""
        finally:
            watchdog.cancel()
        self.log.seek(0)
        printed = {"log": self.log.read().decode(errors="replace")}
        self.log.seek(0)
        self.log.truncate()
        if line.endswith(b"\n"):
            return dict(json.loads(line)) | printed
        self.stop()
        cause = f"no answer in {self.setup.timeout:g} s" if hung.is_set() else f"ended with status {self.process.returncode}"
        return {"crashed": cause} | printed

    def ask(self, case: Case) -> Answer:
        """The program's answer, or how it `crashed`; and its `log`, which is all that was printed meanwhile."""
        if self.cases_left == 0 and self.process.returncode is None:
            self.stop()
        if self.process.returncode is not None:
            self.start()
        self.cases_left -= 1
        request = {key: value for key, value in case.items() if key not in ("sources", "listings")}
        return self.exchange(json.dumps(request).encode() + b"\n")


def device_of(setup: Setup) -> str:
    with Runner(setup) as runner:
        return runner.device


def run_all(setup: Setup, cases: Iterable[Case], jobs: int) -> Iterator[tuple[Case, Answer]]:
    """In their order, by several processes at once."""
    idle = queue.SimpleQueue[Runner]()
    runners = [Runner(setup) for _ in range(jobs)]
    for runner in runners:
        idle.put(runner)

    def run(case: Case) -> tuple[Case, Answer]:
        runner = idle.get()
        try:
            return case, runner.ask(case)
        finally:
            idle.put(runner)

    try:
        with ThreadPoolExecutor(jobs) as pool:
            yield from pool.map(run, cases)
    finally:
        for runner in runners:
            if runner.process.returncode is None:
                runner.stop()
