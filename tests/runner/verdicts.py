"""The runner has to tell each way of failing from a pass, and outlive its program."""

import base64
import os
import signal
import struct
import unittest
from pathlib import Path

import suites
from runner import Runner, Setup
from suites import Case
from verdict import Verdict, judge, mismatch

BUILD = Path(os.environ["DRAGOMAN_BUILD"])
CASE = next(case for case in suites.own_cases("gcn-orbis") if list(case["shaders"]) == ["compute"] and case["bindings"])


def encoded(layout: str, *values: float) -> dict[str, str]:
    return {"data": base64.b64encode(struct.pack(layout, *values)).decode()}


class Verdicts(unittest.TestCase):
    def setUp(self) -> None:
        self.runner = self.enterContext(Runner(Setup(BUILD, bare=True)))

    def verdict(self, **changes: object) -> Verdict:
        case: Case = CASE | changes
        return judge(case, self.runner.ask(case))

    def test_other_values_are_wrong(self) -> None:
        self.assertEqual(self.verdict(), Verdict("passed"))
        self.assertEqual(self.verdict(steps=[step for step in CASE["steps"] if "dispatch" not in step]).kind, "wrong")

    def test_a_missing_extension_skips(self) -> None:
        self.assertEqual(self.verdict(needs=["VK_NONE_such"]), Verdict("skipped", "needs VK_NONE_such"))

    def test_a_refusal_is_allowed_by_its_reason(self) -> None:
        refusal = self.verdict(shaders={"compute": base64.b64encode(b"DRGM" + bytes(60)).decode()})
        self.assertEqual(refusal.kind, "refused")
        self.assertTrue(refusal.is_allowed_refusal({"or_refused": "envelope"}))
        self.assertFalse(refusal.is_allowed_refusal({"or_refused": "barycentric"}))
        self.assertFalse(refusal.is_allowed_refusal({}))

    def test_a_validation_error_is_no_pass(self) -> None:
        verdict = self.verdict(images={"i": {"format": "R32_UINT", "extent": [4, 4], "levels": 4}}, steps=[])
        self.assertEqual(verdict.kind, "invalid")
        self.assertIn("VUID", verdict.detail)

    def test_the_case_after_a_crash_runs(self) -> None:
        self.runner.process.send_signal(signal.SIGTERM)
        self.assertEqual(self.verdict().kind, "crashed")
        self.assertEqual(self.verdict().kind, "passed")

    def test_the_case_after_a_hang_runs(self) -> None:
        self.runner.process.send_signal(signal.SIGSTOP)
        self.runner.setup = Setup(BUILD, bare=True, timeout=0.2)
        self.assertEqual(self.verdict(), Verdict("crashed", "no answer in 0.2 s"))
        self.runner.setup = Setup(BUILD, bare=True)
        self.assertEqual(self.verdict().kind, "passed")


class Tolerances(unittest.TestCase):
    def differs(self, got: float, want: float, **tolerance: float) -> bool:
        return bool(mismatch({"buffer": "b", "as": "f32", **encoded("f", want), **tolerance}, encoded("f", got)))

    def test_each_has_its_edge(self) -> None:
        self.assertEqual([self.differs(1 + steps * 2**-23, 1, ulp=2) for steps in (2, 3)], [False, True])
        self.assertEqual([self.differs(got, 8, abs=0.5) for got in (8.5, 8.75)], [False, True])
        self.assertEqual([self.differs(got, 8, rel=0.25) for got in (10, 10.5)], [False, True])

    def test_nan_matches_nan_alone(self) -> None:
        nan = float("nan")
        self.assertEqual([self.differs(nan, nan), self.differs(nan, 1, abs=9), self.differs(1, nan, abs=9)], [False, True, True])
