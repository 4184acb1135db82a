"""What an answer of the runner means for its case."""

import array
import base64
import math
import re
from typing import Any, NamedTuple

from runner import Answer
from suites import Case

TYPECODES = dict(u8="B", u16="H", u32="I", u64="Q", i8="b", i16="h", i32="i", i64="q", f32="f", f64="d")
KINDS = (
    "passed",
    "wrong",  # other values than expected, or a Vulkan call that failed
    "invalid",  # the validation layer, the driver or our own check of a module reported an error
    "crashed",  # or hung
    "refused",  # by our layer, with a reason
    "skipped",  # the device lacks what the case needs
)


class Verdict(NamedTuple):
    kind: str
    detail: str = ""

    def is_allowed_refusal(self, case: Case) -> bool:
        return self.kind == "refused" and "or_refused" in case and bool(re.search(case["or_refused"], self.detail))


def is_close(got: float, want: float, expect: dict[str, Any]) -> bool:
    if got == want or (math.isnan(got) and math.isnan(want)):
        return True
    if not math.isfinite(want):
        return False
    unit = max(math.ulp(want) * 2**29, 2.0**-149) if expect.get("as") == "f32" else math.ulp(want)
    return bool(abs(got - want) <= max(expect.get("abs", 0), expect.get("rel", 0) * abs(want), expect.get("ulp", 0) * unit))


def mismatch(expect: dict[str, Any], read: dict[str, Any]) -> str:
    """Empty if what was read is as expected."""
    if not expect.get("data"):
        return "it has no data"
    got, want = (array.array(TYPECODES[expect.get("as", "u32")], base64.b64decode(side["data"])) for side in (read, expect))
    per_texel = read.get("texel", got.itemsize) // got.itemsize
    if len(want) == per_texel:
        want *= len(got) // per_texel
    if len(want) != len(got):
        return f"expected {len(want)} elements where there are {len(got)}"
    if got == want:
        return ""
    channels = expect.get("channels", per_texel)
    wrong = [i for i, (ours, right) in enumerate(zip(got, want)) if i % per_texel < channels and not is_close(ours, right, expect)]
    if len(wrong) <= expect.get("outliers", 0):
        return ""
    first = wrong[0]
    texel, channel = divmod(first, per_texel)
    place = f"texel ({texel % read['width']}, {texel // read['width']}) channel {channel}" if "image" in expect else f"element {first}"
    return f"{expect.get('image') or expect['buffer']}: {len(wrong)} of {len(got)} differ; {place} is {got[first]}, expected {want[first]}"


def judge(case: Case, answer: Answer, ran: bool = True) -> Verdict:
    """Where nothing `ran`, a case passes by having its pipelines made."""

    def verdict(kind: str, detail: str) -> Verdict:
        return Verdict(kind, " ".join(detail.split())[:600])

    if "lacks" in answer:
        return verdict("skipped", f"needs {answer['lacks']}")
    if "crashed" in answer:
        return verdict("crashed", f"{answer['crashed']} {answer['log']}")
    if answer["errors"]:
        return verdict("invalid", answer["errors"][0])
    if answer["refusals"]:
        return verdict("invalid" if "the SPIR-V is not valid" in answer["refusals"][0] else "refused", answer["refusals"][0])
    if "stopped" in answer:
        return verdict("wrong", answer["stopped"])
    expectations = [step["expect"] for step in case.get("steps", []) if ran and "expect" in step]
    for number, (expect, read) in enumerate(zip(expectations, answer["read"], strict=True), 1):
        if problem := mismatch(expect, read):
            return verdict("wrong", f"expect {number}: {problem}")
    return Verdict("passed")
