"""scripts/install-packages, on a system that has no apt."""

import shutil

from common import ROOT, Case

TOOLS = ("env", "bash", "dirname", "c++", "cmake", "ccache", "pkg-config", "python3")


class Packages(Case):
    def provide(self, *programs: str) -> None:
        for program in programs:
            (self.folder / program).symlink_to(str(shutil.which(program)))

    def test_it_names_what_is_missing_and_goes_on_once_that_is_there(self) -> None:
        self.provide(*TOOLS)
        script = ROOT / "scripts/install-packages"
        missing = self.output(script, "build", succeeds=False, PATH=self.folder).splitlines()[:-1]
        self.assertEqual(missing, ["Missing: the program ninja (Debian's ninja-build)"])
        self.provide("ninja")
        self.assertEqual(self.output(script, "build", PATH=self.folder), "")

    def test_an_assembler_that_is_too_old_counts_as_missing(self) -> None:
        self.provide(*TOOLS)
        assembler = self.folder / "llvm-mc"
        for version, is_missing in ((14, True), (19, False), (21, False)):
            assembler.write_text(f"#!/bin/sh\necho 'LLVM version {version}.0.6'\n")
            assembler.chmod(0o755)
            report = self.output(ROOT / "scripts/install-packages", "test", succeeds=False, PATH=self.folder)
            self.assertEqual("llvm-mc" in report, is_missing, version)
