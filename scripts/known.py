"""The known failures of tests/conformance, whose README has their format."""

import fnmatch
import functools
import sys
from typing import NamedTuple

from suites import ROOT, Case

KINDS = ("debian", "driver", "case", "refused", "pending")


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
    """The first that holds on the device, as the runner names it."""
    is_lavapipe = device.startswith("llvmpipe")
    holds = {"driver": is_lavapipe, "debian": is_lavapipe and "Mesa 22." in device}
    return next((rule for rule in rules() if holds.get(rule.kind, True) and rule.covers(case)), None)
