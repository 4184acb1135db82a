"""Mesa's compilers for real GPUs, which scripts/on-chip starts on a machine without those."""

import subprocess
import sys

from suites import ROOT

ON_CHIP = str(ROOT / "scripts/on-chip")
NAMES = {
    "radv-bonaire": "RADV Bonaire",
    "radv-navi21": "RADV Navi 21",
    "nvk-162": "NVK Turing",
    "turnip-618": "Turnip 618",
    "turnip-740": "Turnip 740",
    "anv-9a49": "ANV Tiger Lake",
    "anv-56a0": "ANV Arc",
    "apple": "Apple M1",
}


def install() -> bool:
    """Does nothing if they are there."""
    return subprocess.run([ON_CHIP, "install"], stdout=sys.stderr).returncode == 0


def wrapper(chip: str) -> tuple[str, ...]:
    return ON_CHIP, chip
