"""The conformance suites, and the other shaders that scripts work through."""

import argparse
import base64
import hashlib
import json
import lzma
import subprocess
from pathlib import Path
from typing import Any, Iterable, Iterator

ROOT = Path(__file__).resolve().parent.parent
GUESTS = ("maxwell", "gcn", "dxil")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--suites", type=Path, default=ROOT.parent / "shared/conformance", help="the suites' folder")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build of the preset release")


def cases(folder: Path, guest: str) -> Iterator[dict[str, Any]]:
    """None if the suites are not there."""
    for path in sorted(folder.glob(f"suites/{guest}-*.xz")):
        with lzma.open(path, "rt") as lines:
            for case in map(json.loads, lines):
                yield case | {"name": f"{path.name.split('.')[0]}/{case['name']}"}


def shaders(folder: Path, guest: str) -> Iterator[bytes]:
    """The guest's fixtures, and its shaders in the suites."""
    for path in sorted(ROOT.glob(f"tests/fixtures/**/{guest}/*")):
        if path.suffix in (".dksh", ".cubin", ".drgm", ".hsaco", ".dxil"):
            yield path.read_bytes()
    for case in cases(folder, guest):
        yield from map(base64.b64decode, case["shaders"].values())


def write_all(folder: Path, blobs: Iterable[bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for blob in blobs:
        (folder / hashlib.sha1(blob).hexdigest()).write_bytes(blob)
    return folder


def all_shaders(args: argparse.Namespace) -> Path:
    return write_all(args.build / "shaders", (blob for guest in GUESTS for blob in shaders(args.suites, guest)))


def build(folder: Path, *targets: str) -> None:
    subprocess.run(["cmake", "--build", folder, "--target", *targets], check=True)
