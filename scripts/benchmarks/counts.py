"""What repeats exactly: the processor's instructions under callgrind, and the words of SPIR-V."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks import chart
from benchmarks.corpus import GUESTS, PEERS, WAVES, Corpus, Shader, mean, print_table


class Count(NamedTuple):
    shader: Shader
    guest_instructions: int
    words: int
    instructions: int  # of the whole call
    validation: int  # its share of those


def measure(profile: Path, *program: str | Path) -> tuple[list[str], list[int]]:
    """The lines that the program prints, and the instructions of each of its calls of measured()."""
    command = ["valgrind", "-q", "--tool=callgrind", "--toggle-collect=measured", "--dump-after=measured", "--combine-dumps=yes"]
    lines = subprocess.check_output([*command, f"--callgrind-out-file={profile}", *program], text=True).splitlines()
    text = profile.read_text()
    totals = re.findall(r"^totals: (\d+)", text, re.MULTILINE)
    head, mark, body = text.partition("events: Ir\n")
    between_dumps = r"^(part|desc|positions|events|summary|totals):.*\n|^calls=0 .*\n.*\n"
    profile.write_text(head + mark + re.sub(between_dumps, "", body, flags=re.MULTILINE))
    return lines, list(map(int, totals))


def count(corpus: Corpus, guest: str, tag: str) -> list[Count]:
    """Leaves the profile of all the shaders together in the corpus's folder, for callgrind_annotate."""
    shaders = corpus.shaders(guest, tag)
    lines, totals = measure(corpus.folder / f"{guest}-{tag}.callgrind", corpus.program("count"), WAVES[guest], "warm", *(shader.path for shader in shaders))
    rows = zip(shaders, map(str.split, lines), totals[::2], totals[1::2])
    return [Count(shader, int(printed[0]), int(printed[1]), whole, validation) for shader, printed, whole, validation in rows]


def summary(counts: list[Count]) -> dict[str, float]:
    return {
        "instructions": mean((each.instructions, 1) for each in counts),
        "for each of the guest's": mean((each.instructions, each.guest_instructions) for each in counts),
        "the peer's over ours": mean((each.shader.peer_instructions, each.instructions) for each in counts),
        "at worst": min((each.shader.peer_instructions / each.instructions for each in counts), default=0),
        "validation": mean((each.validation, 1) for each in counts),
        "the peer's over the rest": mean((each.shader.peer_instructions, each.instructions - each.validation) for each in counts),
        "words": mean((each.words, 1) for each in counts),
        "over native": mean((each.words, each.shader.native_words) for each in counts),
        "over the peer's": mean((each.words, each.shader.peer_words) for each in counts),
    }


def instructions(corpus: Corpus) -> None:
    """The instructions that the first call for a game-sized shader takes, and the words that it gives. Draws speed.svg."""
    rows: list[list[object]] = []
    panels: dict[str, chart.Bars] = {}
    for guest in corpus.guests:
        counts = count(corpus, guest, "game")
        rows += [[each.shader.name, *summary([each]).values()] for each in counts if corpus.verbose]
        for label, names in corpus.groups(guest).items():
            rows.append([f"{label} ({len(names)})", *summary([each for each in counts if f"scenes/game/{each.shader.name}" in names]).values()])
        head = GUESTS[guest] + (f": Dragoman / {PEERS[guest]}" if guest in PEERS else "")
        panels[head] = [(each.shader.name, each.instructions / 1e6, each.shader.peer_instructions / 1e6) for each in counts]
    print_table(["geometric mean", *summary([])], rows)
    (corpus.folder / "speed.svg").write_text(chart.draw("Millions of instructions to translate and validate a shader; the peer's in grey", panels))


def growth(corpus: Corpus) -> None:
    """Instructions for each byte of code as one shader grows, over those at its smallest."""
    rows: list[list[object]] = []
    for guest in corpus.guests:
        counts = count(corpus, guest, "scale")
        ours = [each.instructions / each.shader.path.stat().st_size for each in counts]
        peer = [each.shader.peer_instructions / each.shader.path.stat().st_size for each in counts]
        rows.append([GUESTS[guest], *(cost / ours[0] for cost in ours), mean([(peer[-1], peer[0])])])
        ours = [each.instructions / each.guest_instructions for each in counts]
        rows.append(["  for each of the guest's instructions", *(cost / ours[0] for cost in ours), 0])
    print_table(["growth", *(each.shader.name for each in counts), "the peer's"], rows)


def hits(corpus: Corpus) -> None:
    """The instructions and allocations of finding a program's variant, and a game-sized blob in the memory cache."""
    paths = [shader.path for guest in corpus.guests for shader in corpus.shaders(guest, "game")]
    lines, totals = measure(corpus.folder / "hits.callgrind", corpus.program("hits"), *paths)
    calls: dict[str, list[tuple[int, int]]] = {}
    for line, total in zip(lines, totals):
        name, allocations = line.split("\t")
        calls.setdefault(name, []).append((total, int(allocations)))
    rows: list[list[object]] = [[name, mean((total, 1) for total, _ in all), *map(max, zip(*all))] for name, all in calls.items()]
    print_table(["a hit", "instructions", "at most", "allocations"], rows)
