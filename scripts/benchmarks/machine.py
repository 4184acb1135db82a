"""The machine instructions that real GPUs' compilers make of our output, over those of something to compare with."""

import dataclasses
import os
import re

import chips
import runner
from benchmarks.corpus import GUESTS, Corpus, mean, print_table
from suites import Case
from verdict import judge

Counts = dict[str, int]  # by case; 0 for one that does not compile


def measure(corpus: Corpus, setup: runner.Setup, cases: dict[str, Case]) -> Counts:
    """The sum over each case's stages."""
    counts = {}
    for case, answer in runner.run_all(setup, cases.values(), os.cpu_count() or 1):
        verdict = judge(case, answer, ran=False)
        if verdict.kind not in ("passed", "skipped") and corpus.verbose:
            print(f"{case['name']}: {verdict.kind}: {verdict.detail}")
        stages = answer.get("statistics", {}).values()
        counts[case["name"]] = sum(value for figures in stages for name, value in figures.items() if re.fullmatch(corpus.statistic, name))
    return counts


def compare(corpus: Corpus, title: str, cases_by_guest: dict[str, dict[str, Case]], native: dict[str, Case]) -> None:
    corpus.program("case_runner")
    if not chips.install():
        raise SystemExit(1)
    sides: dict[str, list[tuple[Counts, Counts]]] = {guest: [] for guest in cases_by_guest}  # for each chip, ours and the other's
    for chip in corpus.chips:
        ours = runner.Setup(corpus.build, "statistics", bare=True, validate=False, wrapper=chips.wrapper(chip))
        other = dataclasses.replace(ours, prefix=corpus.against, environment=corpus.settings)
        glslang = None if corpus.against or corpus.settings else measure(corpus, dataclasses.replace(ours, bare=False), native)
        for guest, cases in cases_by_guest.items():
            sides[guest].append((measure(corpus, ours, cases), measure(corpus, other, cases) if glslang is None else glslang))

    rows: list[list[object]] = []
    for guest, cases in cases_by_guest.items():
        for kind in ("graphics", "compute"):
            names = [name for name, case in cases.items() if ("compute" in case["shaders"]) == (kind == "compute")]
            pairs = [[(ours[name], other.get(name, 0)) for name in names] for ours, other in sides[guest]]
            if names:
                rows.append([f"{GUESTS[guest]}, {kind}", *map(summary, pairs)])
            if corpus.verbose:
                rows += [[f"  {name.split('/')[-1]}", *map(one_case, row)] for name, row in zip(names, zip(*pairs))]
    print_table([title, *(chips.NAMES.get(chip, chip) for chip in corpus.chips)], rows)


def summary(pairs: list[tuple[int, int]]) -> str:
    ratios = [ours / other for ours, other in pairs if ours and other]
    return f"{mean(pairs):.3f}, at most {max(ratios):.2f} ({len(ratios)} of {len(pairs)})" if ratios else ""


def one_case(pair: tuple[int, int]) -> str:
    ours, other = pair
    return f"{ours} / {other} = {ours / other:.2f}" if ours and other else f"{ours or 'none'} / {other or 'none'}"


def other_side(corpus: Corpus, default: str) -> str:
    words = [str(corpus.against or ""), *(f"{name}={value}" for name, value in corpus.settings.items())]
    return " ".join(words).strip() or default


def machine(corpus: Corpus) -> None:
    """Machine instructions of the game-sized cases, over glslang's, or over those with --against or --setting."""
    cases = {guest: corpus.cases(guest, "game") for guest in corpus.guests}
    compare(corpus, f"over {other_side(corpus, 'native')}", cases, corpus.cases("native", "game"))


def kernels(corpus: Corpus) -> None:
    """The same for the kernels. With neither option, over those with DRAGOMAN_EXACT_FLOATS=never."""
    if not corpus.against and not corpus.settings:
        corpus = dataclasses.replace(corpus, settings={"DRAGOMAN_EXACT_FLOATS": "never"})
    cases = {guest: corpus.kernels(guest) for guest in corpus.guests if guest != "dxil"}
    compare(corpus, f"kernels, over {other_side(corpus, '')}", cases, {})
