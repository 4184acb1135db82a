"""The known failures of tests/conformance, whose README has their format."""

import fnmatch
import functools
import re
import sys
from typing import NamedTuple

from suites import ROOT, Case

# The kinds that hold on some devices only, by the runner's name for those.
DEVICES = {"debian": r"llvmpipe, Mesa 22\.", "debian13": r"llvmpipe, Mesa 25\.0\.", "conda": r"llvmpipe, Mesa 26\.", "driver": "llvmpipe", "apple": "Apple M"}
KINDS = (*DEVICES, "case", "refused", "pending")


class Rule(NamedTuple):
    kind: str
    suites: str
    cases: str
    cause: str

    def covers(self, case: Case) -> bool:
        names = [case["name"], *(f"tag:{tag}" for tag in case.get("tags", []))]
        return fnmatch.fnmatchcase(case["suite"], self.suites) and any(
            each == self.cases or fnmatch.fnmatchcase(each, self.cases) for each in names
        )


@functools.cache
def rules() -> list[Rule]:
    found = []
    for path in sorted(ROOT.glob("tests/conformance/*.txt")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            fields = line.split(maxsplit=3)
            if not fields or fields[0].startswith("#"):
                continue
            if len(fields) < 4 or fields[0] not in KINDS:
                sys.exit(f"{path}:{number}: expected KIND SUITE CASE CAUSE, with KIND one of {', '.join(KINDS)}")
            found.append(Rule(*fields))
    return found


def rule_for(case: Case, device: str) -> Rule | None:
    """The first that holds on the device."""
    return next((rule for rule in rules() if rule.covers(case) and re.match(DEVICES.get(rule.kind, ""), device)), None)
