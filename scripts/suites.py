"""The cases, the project's own and those beside it, and the other shaders that scripts work through."""

import argparse
import base64
import hashlib
import json
import lzma
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator

ROOT = Path(__file__).resolve().parent.parent
OWN = ROOT / "tests/cases"
GUESTS = ("maxwell", "gcn", "dxil")
GROUPS = ("suites", "field")
Case = dict[str, Any]  # as tests/cases/README.md has it, and with its `suite`


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suites", type=Path, default=ROOT.parent / "shared/conformance", help="more cases, if it is there")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a build of the preset release")


def add_choice(parser: argparse.ArgumentParser) -> None:
    """The options that `chosen` reads."""
    add_options(parser)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--own", action="store_true", help="only the project's cases")
    source.add_argument("--others", action="store_true", help="only the cases that the project does not hold")
    parser.add_argument("--match", default="", metavar="REGEX", help="only cases whose SUITE/NAME matches")
    parser.add_argument("--tag", action="append", default=[], help="only cases with this tag")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")


def read(path: Path) -> Iterator[Case]:
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    for line in filter(bytes.strip, data.splitlines()):
        yield json.loads(line) | {"suite": path.name.split(".")[0]}


def full_name(case: Case) -> str:
    return f"{case['suite']}/{case['name']}"


def files(folder: Path, names: Iterable[str]) -> list[Path]:
    """A name is a group, or how the names of suites begin. With none, all of them."""
    wanted = tuple(names)
    paths = [path for group in GROUPS for path in sorted(folder.glob(f"{group}/*.jsonl.xz"))]
    return [path for path in paths if not wanted or path.parent.name in wanted or path.name.startswith(wanted)]


def own_cases(*names: str) -> list[Case]:
    return [case for path in files(OWN, names) for case in read(path)]


def other_cases(folder: Path, *names: str) -> list[Case]:
    """Without those that the project holds too."""
    held = set(map(full_name, own_cases(*names)))
    return [case for path in files(folder, names) for case in read(path) if full_name(case) not in held]


def chosen(args: argparse.Namespace, *names: str) -> list[Case]:
    """A name may be a file of cases too."""
    paths = [name for name in names if name.endswith((".jsonl", ".xz"))]
    rest = [name for name in names if name not in paths]
    cases = [case for path in paths for case in read(Path(path))]
    if rest or not paths:
        cases += [] if args.others else own_cases(*rest)
        cases += [] if args.own else other_cases(args.suites, *rest)
    return [
        case for case in cases if re.search(args.match, full_name(case)) and set(args.tag) <= set(case.get("tags", []))
    ][:: args.every]


def shaders(folder: Path, guest: str) -> Iterator[bytes]:
    """The guest's fixtures, and its shaders in the cases."""
    for path in sorted(ROOT.glob(f"tests/fixtures/**/{guest}/*")):
        if path.suffix in (".dksh", ".cubin", ".fatbin", ".drgm", ".hsaco", ".bundle", ".dxil"):
            yield path.read_bytes()
    for case in own_cases(guest) + other_cases(folder, guest):
        yield from map(base64.b64decode, case["shaders"].values())


def write_all(folder: Path, blobs: Iterable[bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for blob in blobs:
        (folder / hashlib.sha1(blob).hexdigest()).write_bytes(blob)
    return folder


def all_shaders(args: argparse.Namespace) -> Path:
    return write_all(args.build / "shaders", (blob for guest in GUESTS for blob in shaders(args.suites, guest)))


def build(folder: Path, *targets: str) -> None:
    """Configures it first if that has not been done."""
    if not (folder / "CMakeCache.txt").exists():
        subprocess.run([ROOT / "scripts/install-packages", "test"], check=True)
        configure = ["cmake", "--preset", "release", "-B", str(folder.resolve()), "-DDRAGOMAN_WERROR=OFF", "--log-level=WARNING"]
        subprocess.run(configure, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    if subprocess.run(["cmake", "--build", folder, "--target", *targets], stdout=sys.stderr).returncode:
        sys.exit(f"cannot build {', '.join(targets)}")
