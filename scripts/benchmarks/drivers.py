"""How long a driver takes over our output, beside the same programs from glslang."""

from benchmarks.corpus import Corpus, mean, print_table
from runner import Runner, Setup
from suites import Case
from verdict import judge

TIMES = ("pipeline_us", "run_us")


def time_ratios(runner: Runner, ours: Case, native: Case) -> list[float]:
    """Of the best of three interleaved rounds."""
    rounds = [[runner.ask(case | {"repeat": 10}) for case in (ours, native)] for _ in range(3)]
    best = [[min(answer[time] for answer in side) for side in zip(*rounds)] for time in TIMES]
    return [our_time / native_time for our_time, native_time in best]


def driver(corpus: Corpus) -> None:
    """The times that the driver in VK_DRIVER_FILES takes to compile and to run each case. Those above 1.3 are listed."""
    corpus.program("case_runner")
    native = corpus.cases("native", "game")
    rows: list[list[object]] = []
    with Runner(Setup(corpus.build, validate=False, environment={"DRAGOMAN_VERIFY": "0"})) as runner:
        for guest in corpus.guests:
            ratios = {}
            for name, case in corpus.cases(guest, "game").items():
                verdict = judge(case, runner.ask(case))
                if verdict.kind == "passed":
                    ratios[name] = time_ratios(runner, case, native[name])
                else:
                    print(f"{guest} {name} is left out: {verdict.detail}")
            for label, names in corpus.groups(guest).items():
                if measured := [own for name, own in ratios.items() if name in names]:
                    rows.append([f"{label} ({len(measured)})", *(mean((ratio, 1) for ratio in column) for column in zip(*measured))])
            rows += [[f"  {name.split('/')[-1]}", *own] for name, own in ratios.items() if corpus.verbose or max(own) > 1.3]
    print_table(["time, over native", "compile", "run"], rows)
