"""What drivers make of our output, over what they make of the same programs from glslang."""

import os
import subprocess
from pathlib import Path

from benchmarks.corpus import GUESTS, Case, Corpus, mean, print_table

RADV = {"VK_DRIVER_FILES": "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"}
CHIP = {"RADV_FORCE_FAMILY": "navi21"}
STATISTICS = ("Instructions", "Pre-Sched VGPRs", "Pre-Sched SGPRs", "VGPRs")
DESCRIPTOR_TYPES = (
    "sampler combined_image_sampler sampled_image storage_image uniform_texel_buffer storage_texel_buffer "
    "uniform_buffer storage_buffer"
).split()
Ratios = dict[str, list[float]]  # by case


def report(corpus: Corpus, title: str, columns: list[str], by_guest: dict[str, Ratios]) -> None:
    """Cases above 1.3 are listed."""
    rows: list[list[object]] = []
    for guest, ratios in by_guest.items():
        for label, names in corpus.groups(guest).items():
            measured = [own for name, own in ratios.items() if name in names]
            if measured:
                rows.append([f"{label} ({len(measured)})", *(mean((ratio, 1) for ratio in column) for column in zip(*measured))])
        rows += [[f"  {name.split('/')[-1]}", *own] for name, own in ratios.items() if corpus.verbose or max(own) > 1.3]
    print_table([title, *columns], rows)


def statistics(corpus: Corpus, program: Path, guest: str, case: Case) -> list[int]:
    files = [str(corpus.file(guest, case, stage)) for stage in ("vertex", "fragment", "compute") if stage in case["shaders"]]
    bindings = [
        f"{each['set']},{each['binding']},{each.get('element', 0)},{DESCRIPTOR_TYPES.index(each['type'])}"
        for each in case.get("bindings", [])
    ]
    printed = subprocess.check_output([program, *files, *bindings], env={**CHIP, **os.environ, **RADV}, text=True)
    figures = dict(line.split("\t") for line in printed.splitlines())
    return [int(figures[name]) for name in STATISTICS]


def aco(corpus: Corpus) -> None:
    """ACO's counts for each fragment or compute shader, from RADV's null device of the RADV_FORCE_FAMILY."""
    program = corpus.program("statistics")
    native = {name: statistics(corpus, program, "native", case) for name, case in corpus.cases("native", "game").items()}

    def ratios(guest: str, case: Case) -> list[float]:
        return [ours / theirs for ours, theirs in zip(statistics(corpus, program, guest, case), native[case["name"]])]

    by_guest = {guest: {name: ratios(guest, case) for name, case in corpus.cases(guest, "game").items()} for guest in corpus.guests}
    report(corpus, "ACO, over native", list(STATISTICS), by_guest)


def driver(corpus: Corpus) -> None:
    """The times that the driver in VK_DRIVER_FILES takes to compile and to run each case."""
    corpus.program("dragoman_layer")
    by_guest: dict[str, Ratios] = {}
    for guest in corpus.guests:
        command = [str(corpus.suites / "conformance"), "compare", "--tag=game", f"--match={corpus.match}", f"--layer={corpus.build}"]
        printed = subprocess.run([*command, corpus.suite(guest), corpus.suite("native")], stdout=subprocess.PIPE, text=True).stdout
        *rows, total = (line.split("\t") for line in printed.splitlines()[1:])
        if "without 0 " not in total[0]:
            print(f"{GUESTS[guest]}: {total[0]}")
        by_guest[guest] = {name: [float(compiling), float(running)] for name, compiling, running in rows}
    report(corpus, "time, over native", ["compile", "run"], by_guest)
