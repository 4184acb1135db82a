"""Cases without their lists of resources, bound by what the reflection says that the code uses."""

import base64
import json
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from suites import Case

Entry = dict[str, Any]


def place_of(entry: Entry) -> str:
    """The same for an entry of an envelope's `resources` and for the reflection's `guest`."""
    sampler = entry.get("sampler", {})
    kind = "buffer" if entry["kind"] in ("uniform", "storage") and "offset" in entry else entry["kind"]
    return json.dumps([kind, entry.get("bank"), entry.get("offset"), sampler.get("bank"), sampler.get("offset"), entry.get("at")])


def needs_no_list(entry: Entry) -> bool:
    """Maxwell's code does not tell an image of integers from one of floats, nor a texel buffer from a row of texels."""
    return not entry.get("format", "").endswith("INT") and entry.get("type") != "buffer"


def output_of(command: Path, words: list[str], blob: bytes) -> str:
    with tempfile.NamedTemporaryFile() as file:
        file.write(blob)
        file.flush()
        return subprocess.run([command, *words, file.name], capture_output=True, text=True).stdout


def without_bindings(state: dict[str, Any], listing: str) -> list[Entry]:
    """What the state still has to say: the words of GCN's descriptors, and the type of a texture that TXQ measures."""
    if state["isa"] == "gcn":
        kept = [entry for entry in state["resources"] if "words" in entry or "count" in entry]
    else:
        kept = [entry for entry in state["resources"] if "type" in entry and "TXQ" in listing]
    return [{key: value for key, value in entry.items() if key not in ("set", "binding")} for entry in kept]


def descriptors_of(command: Path, blob: bytes) -> list[Entry]:
    text = output_of(command, ["info", "--json"], blob)
    found: list[Entry] = json.loads(text)["entry_points"][0]["descriptors"] if text else []
    return found


def unlisted(case: Case, command: Path) -> Case | None:
    """None for a case that has no such lists, or cannot do without them."""
    shaders, bindings, has_list = dict(case["shaders"]), [], False
    for stage, text in case["shaders"].items():
        blob = base64.b64decode(text)
        if not blob.startswith(b"DRGM"):
            return None
        state_size = struct.unpack_from("<I", blob, 8)[0]
        state = json.loads(blob[16 : 16 + state_size])
        listed = state.setdefault("resources", [])
        if state["isa"] == "dxil" or not all(map(needs_no_list, listed)):
            return None
        has_list |= bool(listed)
        kept = without_bindings(state, output_of(command, ["disassemble"], blob))
        spelt = json.dumps(state | {"resources": kept}).encode()
        spelt += b" " * (-len(spelt) % 4)
        blob = blob[:8] + struct.pack("<I", len(spelt)) + blob[12:16] + spelt + blob[16 + state_size :]
        shaders[stage] = base64.b64encode(blob).decode()
        numbers = {place_of(entry): (entry.get("set"), entry.get("binding")) for entry in listed}
        for found in descriptors_of(command, blob):
            own = [old for old in case.get("bindings", []) if (old["set"], old["binding"]) == numbers.get(place_of(found["guest"]))]
            bindings += [old | {"set": found["set"], "binding": found["binding"]} for old in own]
    return case | {"shaders": shaders, "bindings": bindings} if has_list else None
