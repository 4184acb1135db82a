"""What exact floats add to a module, with the branch for unusual numbers and without it."""

import json
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import GUESTS, Corpus, mean, print_table

# These become no machine instruction.
FREE = re.compile(r"\bOp(Label|Bitcast|Variable|Phi|SelectionMerge|LoopMerge)\b")
# Maxwell and GCN code has no hints of its own, so this is the branch of a floats::Region.
RARE = re.compile(r"OpSelectionMerge (%\d+) DontFlatten")


class Size(NamedTuple):
    whole: int
    usual_path: int


def size_of(corpus: Corpus, shader: Path, exact_floats: str) -> Size:
    state, module = corpus.folder / "host.json", corpus.folder / "module.spv"
    state.write_text(json.dumps({"host": {"exact_floats": exact_floats}}))
    subprocess.check_call([corpus.build / "bin/dragoman", "translate", shader, "--state", state, "-o", module])
    text = subprocess.check_output(["spirv-dis", "--raw-id", "--no-indent", module], text=True)
    whole = usual_path = 0
    end_of_rare = None
    for line in text[text.index("OpFunction ") :].splitlines():
        if line == end_of_rare:
            end_of_rare = None
        if not FREE.search(line):
            whole += 1
            usual_path += end_of_rare is None
        if end_of_rare is None and (merge := RARE.match(line)):
            end_of_rare = f"{merge[1]} = OpLabel"
    return Size(whole, usual_path)


def exactness(corpus: Corpus) -> None:
    """SPIR-V instructions of exact kernels over inexact ones, for a host that fuses and has no denormal mode."""
    corpus.program("dragoman_command")
    rows: list[list[object]] = []
    for guest in (guest for guest in corpus.guests if guest != "dxil"):
        files = [corpus.file(guest, case, "compute") for case in corpus.kernels(guest).values()]
        sizes = [(size_of(corpus, file, "kernels"), size_of(corpus, file, "never")) for file in files]
        wholes = [(exact.whole, loose.whole) for exact, loose in sizes]
        paths = [(exact.usual_path, loose.usual_path) for exact, loose in sizes]
        if sizes:
            figures = [figure for pairs in (wholes, paths) for figure in (mean(pairs), max(a / b for a, b in pairs))]
            rows.append([f"{GUESTS[guest]} ({len(sizes)})", *figures])
    print_table(["kernels", "whole", "at most", "the usual path", "at most"], rows)
