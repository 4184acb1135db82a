"""Generated shaders of 100,000 instructions and 10,000 blocks."""

import json
import random
import struct
import subprocess
from typing import Callable, Iterator

from benchmarks.corpus import GUESTS, WAVES, Corpus, print_table

BLOCKS = 10_000
SUMS = 8  # in each block, before its comparison and branch
REACH = 2_500  # blocks: GCN's branches go no further
REGISTERS = 16
Registers = Iterator[int]


def nested_ifs(block: int, dice: random.Random) -> int:
    first, place = block - block % REACH, block % REACH
    return first + REACH - 1 - place if place < REACH // 2 - 1 else min(block + 2, first + REACH)


def nested_loops(block: int, dice: random.Random) -> int:
    first, place = block - block % REACH, block % REACH
    return first + REACH - 1 - place if place >= REACH // 2 else block + 2


def irreducible(block: int, dice: random.Random) -> int:
    return min(max(block + dice.choice((-1, 1)) * dice.randrange(2, 50), 0), BLOCKS)


def gcn(targets: list[int], registers: Registers) -> tuple[dict[str, object], bytes]:
    def vop2(opcode: int, result: int, first: int, second: int) -> int:
        return opcode << 25 | result << 17 | second << 9 | 256 + first

    words = [vop2(0x25, index, index - 1, 0) for index in range(1, REGISTERS)]  # v_add_i32
    for block, target in enumerate(targets):
        words += [vop2(0x25, next(registers), next(registers), next(registers)) for _ in range(SUMS)]
        words.append(vop2(0x3E, 0x81, next(registers), next(registers)))  # v_cmp_lt_i32
        words.append(0xBF870000 | (target - block - 1) * (SUMS + 2) & 0xFFFF)  # s_cbranch_vccnz
    words += [vop2(0x1D, 0, 0, index) for index in range(1, REGISTERS)]  # v_xor_b32
    words += [0xF80008CF, 0, 0xBF810000]  # exp pos0 v0, v0, v0, v0 done; s_endpgm
    return {"stage": "vertex"}, struct.pack(f"<{len(words)}I", *words)


def maxwell(targets: list[int], registers: Registers) -> tuple[dict[str, object], bytes]:
    def three(opcode: int, result: int, first: int, second: int) -> int:
        return opcode | 7 << 16 | result | first << 8 | second << 20

    def address(index: int) -> int:
        return 32 * (index // 3) + 8 * (index % 3 + 1)

    words = [0xF0C8000002170000]  # S2R R0, SR_TID.X
    words += [three(0x5C10 << 48, index, index - 1, 0) for index in range(1, REGISTERS)]  # IADD
    for target in targets:
        words += [three(0x5C10 << 48, next(registers), next(registers), next(registers)) for _ in range(SUMS)]
        words.append(three(0x5B630380 << 32, 7, next(registers), next(registers)))  # ISETP.LT.AND P0
        distance = address(REGISTERS + target * (SUMS + 2)) - address(len(words)) - 8
        words.append(0xE24000000000000F | (distance & 0xFFFFFF) << 20)  # @P0 BRA
    words += [three(0xEF5C << 48, index, 255, 4 * index) for index in range(REGISTERS)]  # STS
    words += [0xE30000000007000F] * (3 - len(words) % 3)  # EXIT
    code = b"".join(struct.pack("<4Q", 0x1F8000FC0007E0, *words[at : at + 3]) for at in range(0, len(words), 3))
    return {"stage": "compute", "block": [32, 1, 1], "shared_size": 4 * REGISTERS}, code


def dxil(targets: list[int]) -> str:
    """Two values run through all the blocks, so two of each block's instructions are phis."""
    sources: list[list[int]] = [[block - 1] for block in range(BLOCKS + 1)]
    for block, target in enumerate(targets):
        sources[target].append(block)
    lines = ["br B-1; B-1:", *(f"%v-1_{SUMS - back} i32 add %a {back}" for back in (1, 2)), "br B0"]
    for block, origins in enumerate(sources):
        lines.append(f"B{block}:")
        for index in (0, 1):
            lines.append(f"%v{block}_{index} i32 phi " + " ".join(f"%v{origin}_{SUMS - 2 + index} B{origin}" for origin in origins))
        lines += [f"%v{block}_{index} i32 add %v{block}_{index - 1} %v{block}_{index - 2}" for index in range(2, SUMS)]
        if block < BLOCKS:
            lines.append(f"%c{block} i1 icmp slt %v{block}_{SUMS - 1} %b; br %c{block} B{targets[block]} B{block + 1}")
    return "\n".join([*lines, f"put 0 %v{BLOCKS}_{SUMS - 1}"])


def generate(corpus: Corpus, guest: str, shape: Callable[[int, random.Random], int]) -> bytes:
    dice = random.Random(1)
    targets = [shape(block, dice) for block in range(BLOCKS)]
    if guest == "dxil":
        return subprocess.check_output([corpus.program("assemble_dxil")], input=dxil(targets).encode())
    state, code = {"gcn": gcn, "maxwell": maxwell}[guest](targets, iter(lambda: dice.randrange(REGISTERS), -1))
    text = json.dumps({"isa": guest, **state}).encode()
    text += b" " * (-len(text) % 4)
    return struct.pack("<4s3I", b"DRGM", 1, len(text), len(code)) + text + code


def large(corpus: Corpus) -> None:
    """Processor time and the whole process's peak memory for shaders of 100,000 instructions and 10,000 blocks."""
    program, rows = corpus.program("count"), []
    for guest in corpus.guests:
        for shape in (nested_ifs, nested_loops, irreducible):
            path = corpus.folder / f"{guest}-{shape.__name__}.drgm"
            path.write_bytes(generate(corpus, guest, shape))
            runs = [subprocess.check_output([program, WAVES[guest], "cold", path]).split() for _ in range(3)]
            _, words, microseconds, kibibytes = (min(map(int, column)) for column in zip(*runs))
            rows.append([f"{GUESTS[guest]}, {shape.__name__.replace('_', ' ')}", microseconds // 1000, kibibytes // 1024, words])
    print_table(["large", "ms", "MiB", "words"], rows)
