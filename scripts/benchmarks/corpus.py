"""The shaders that are measured, what the peers made of them, and how figures are printed."""

import base64
import csv
import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Iterable, Sequence

import suites
from suites import Case

GUESTS = {"maxwell": "Maxwell", "gcn": "GCN", "dxil": "DXIL"}
PEERS = {"maxwell": "yuzu", "dxil": "dxil-spirv"}
WAVES = {"maxwell": "32", "gcn": "64", "dxil": "32"}


@functools.cache
def own_suite(path: str) -> list[Case]:
    return list(suites.read(suites.OWN / f"{path}.jsonl.xz"))


@dataclass(frozen=True)
class Shader:
    name: str
    path: Path
    native_words: int
    peer_words: int = 0
    peer_instructions: int = 0


@dataclass(frozen=True)
class Corpus:
    peers: Path  # a folder that need not be there
    build: Path
    guests: tuple[str, ...]
    match: str
    verbose: bool
    # For machine instructions: what is counted, on which chips, and the layer and the settings to compare with.
    statistic: str
    chips: list[str]
    against: Path | None
    settings: dict[str, str]

    @property
    def folder(self) -> Path:
        folder = self.build / "benchmark"
        folder.mkdir(exist_ok=True)
        return folder

    def program(self, target: str) -> Path:
        built = subprocess.run(["cmake", "--build", self.build, "--target", target], capture_output=True, text=True)
        if built.returncode:
            raise SystemExit(built.stdout + built.stderr)
        return self.build / "tests/bench" / target

    def matching(self, suite: str, start: str = "") -> dict[str, Case]:
        return {case["name"]: case for case in own_suite(suite) if case["name"].startswith(start) and re.search(self.match, case["name"])}

    def cases(self, guest: str, tag: str) -> dict[str, Case]:
        return self.matching("native/scenes" if guest == "native" else f"suites/{guest}-scenes", f"scenes/{tag}/")

    def kernels(self, guest: str) -> dict[str, Case]:
        return self.matching(f"suites/{guest}-kernels-original")

    def groups(self, guest: str) -> dict[str, set[str]]:
        """The game-sized cases' names under a label. Those that need a whole wave stand apart."""
        cases = self.cases(guest, "game")
        apart = {name for name, case in cases.items() if {"lockstep", "wave64"} & set(case["tags"])}
        groups = {"": set(cases) - apart, ", whole waves": apart}
        return {GUESTS[guest] + label: names for label, names in groups.items() if names}

    def file(self, guest: str, case: Case, stage: str) -> Path:
        path: Path = self.folder / guest / f"{case['name'].split('/')[-1]}.{stage}"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(base64.b64decode(case["shaders"][stage]))
        return path

    def peer_rows(self, guest: str) -> dict[tuple[str, str], dict[str, str]]:
        path = self.peers / f"{guest}.tsv"
        if not path.exists():
            return {}
        with path.open() as table:
            return {(row["case"], row["stage"]): row for row in csv.DictReader(table, delimiter="\t")}

    def shaders(self, guest: str, tag: str = "game") -> list[Shader]:
        """The fragment or compute shader of each case."""
        shaders, peer = [], self.peer_rows(guest)
        columns = ("words", "instructions") if guest == "maxwell" else ("output_words", "translate_instructions")
        for name, case in self.cases(guest, tag).items():
            stage = "compute" if "compute" in case["shaders"] else "fragment"
            native = self.file("native", self.cases("native", tag)[name], stage).stat().st_size // 4
            figures = (int(peer.get((name, stage), {}).get(column) or 0) for column in columns)
            shaders.append(Shader(name.split("/")[-1], self.file(guest, case, stage), native, *figures))
        return shaders


def mean(ratios: Iterable[tuple[float, float]]) -> float:
    """Geometric, of those that are known; 0 of none."""
    known = [above / below for above, below in ratios if above and below]
    return geometric_mean(known) if known else 0


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, in columns."""

    def text(cell: object) -> str:
        if isinstance(cell, (int, float)):
            return "" if not cell else f"{cell:,.0f}" if cell >= 100 or isinstance(cell, int) else f"{cell:.2f}"
        return str(cell)

    lines = [[text(cell) for cell in row] for row in (heads, ["---"] * len(heads), *rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    for first, *rest in lines:
        print("|", " | ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]), "|")
    print(flush=True)
