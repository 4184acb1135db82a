"""scripts/install-packages, on a system that has no apt."""

import shutil

from common import ROOT, Case

TOOLS = ("env", "bash", "dirname", "c++", "cmake", "ccache", "pkg-config", "python3")


class Packages(Case):
    def test_it_names_what_is_missing_and_goes_on_once_that_is_there(self) -> None:
        def provide(*programs: str) -> None:
            for program in programs:
                (self.folder / program).symlink_to(str(shutil.which(program)))

        provide(*TOOLS)
        script = ROOT / "scripts/install-packages"
        missing = self.output(script, "build", succeeds=False, PATH=self.folder).splitlines()[:-1]
        self.assertEqual(missing, ["Missing: the program ninja (Debian's ninja-build)"])
        provide("ninja")
        self.assertEqual(self.output(script, "build", PATH=self.folder), "")
