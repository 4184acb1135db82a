"""Other people's programs and our examples, with the layer turned on in each way."""

import re
from pathlib import Path

from common import BUILD, LAYER, LOOP_RESULTS, LOOPS, SCENES, Case

RUN = (BUILD / "bin/dragoman", "run", "--validate", "--")
EMULATOR = (BUILD / "examples/example_emulator", LOOPS)
VALIDATION = "VK_LAYER_KHRONOS_validation"
DATA = f"{BUILD}/share:/usr/share"


class Clients(Case):
    def test_vulkaninfo_gains_only_our_extension(self) -> None:
        def facts(text: str) -> set[str]:
            return set(re.sub(r"count = \d+|(usage|budget) += .*| ", "", text[text.index("Device Properties and Extensions") :]).split())

        plain, layered = facts(self.output("vulkaninfo")), facts(self.output(*RUN[:2], "--", "vulkaninfo"))
        self.assertEqual(layered ^ plain, {"VK_DRAGOMAN_guest_shaders:extensionrevision2"})

    def test_vkcube_runs(self) -> None:
        text = self.output("xvfb-run", "-a", *RUN, "vkcube", "--c", "20", VK_LOADER_DEBUG="layer", TMPDIR="/tmp")
        self.assertRegex(text, f'Insert(ed)? device layer "?{LAYER}')

    def test_each_way_of_turning_the_layer_on(self) -> None:
        ways: list[dict[str, str | Path]] = [
            {"XDG_DATA_DIRS": DATA, "DRAGOMAN_ENABLE": "1"},
            {"XDG_DATA_DIRS": DATA, "VK_INSTANCE_LAYERS": LAYER},
            {"VK_ADD_LAYER_PATH": BUILD / "share/vulkan/explicit_layer.d", "VK_INSTANCE_LAYERS": LAYER},
        ]
        for way in ways:
            with self.subTest(way):
                self.assertIn(f"binding 1: {LOOP_RESULTS}", self.output(*EMULATOR, succeeds=True, **way))

    def test_the_layer_is_above_validation_in_either_order(self) -> None:
        for names in (f"{LAYER}:{VALIDATION}", f"{VALIDATION}:{LAYER}"):
            for data in (DATA, f"/usr/share:{BUILD}/share"):
                with self.subTest(names=names, data=data):
                    text = self.output(*EMULATOR, XDG_DATA_DIRS=data, VK_INSTANCE_LAYERS=names, DRAGOMAN_LOG="info")
                    self.assertIn(LOOP_RESULTS, text)
                    self.assertEqual(text.count("dragoman: info: shader"), 1)

    def test_unasked_only_the_small_ordering_layer_is_loaded(self) -> None:
        text = self.output("vulkaninfo", "--summary", XDG_DATA_DIRS=DATA, LD_DEBUG="files")
        self.assertEqual(set(re.findall(r"libVkLayer_dragoman\w*", text)), {"libVkLayer_dragoman_order"})
        needed = re.findall(r"NEEDED.*\[(\w+)", self.output("readelf", "--dynamic", BUILD / "lib/libVkLayer_dragoman_order.so"))
        self.assertEqual(needed, ["libc"])

    def test_run_beside_an_installed_manifest_loads_the_layer_once(self) -> None:
        text = self.output(*RUN, *EMULATOR, XDG_DATA_DIRS=DATA, DRAGOMAN_LOG="info")
        self.assertIn(LOOP_RESULTS, text)
        self.assertEqual(text.count("dragoman: info: shader"), 1)

    def test_the_layer_is_off_unless_asked_for(self) -> None:
        self.assertIn("error -7", self.output(*EMULATOR, succeeds=False, XDG_DATA_DIRS=DATA))
        self.assertIn("error -7", self.output(*EMULATOR, succeeds=False, XDG_DATA_DIRS=DATA, DRAGOMAN_ENABLE="1", DRAGOMAN_DISABLE="1"))

    def test_the_demo_draws_every_guest_alike(self) -> None:
        text = self.output(*RUN, BUILD / "examples/example_demo", SCENES, "out")
        self.assertEqual(text.count("of the pixels are within"), 6)
        self.assertEqual(len(list(self.folder.glob("out/*.png"))), 10)

    def test_a_root_signature_leads_to_a_dispatch(self) -> None:
        shader = SCENES.parent / "dxil/root-signature.cs.dxil"
        text = self.output(BUILD / "examples/example_direct3d", shader, succeeds=True, VK_INSTANCE_LAYERS=VALIDATION)
        self.assertEqual(text.splitlines(), ["136 bytes of root data, in a uniform buffer", "3 + 4 = 7"])

    def test_the_draw_loops_need_one_pipeline(self) -> None:
        def frames(*command: str | Path) -> list[str]:
            return self.output(*command, succeeds=True, VK_INSTANCE_LAYERS=VALIDATION).splitlines()

        switch = frames(BUILD / "examples/example_switch", SCENES / "maxwell/tint.vert.dksh", SCENES / "maxwell/tint.frag.dksh")
        self.assertEqual(switch, [f"pixel {pixel}, pipelines 1" for pixel in ["255 0 0 153"] * 3 + ["0 0 0 0"]])
        self.assertEqual(frames(BUILD / "examples/example_ps4"), [f"pixel {51 * frame} 0 255 255, pipelines 1" for frame in range(4)])

    def test_the_layer_has_its_own_cxx_runtime(self) -> None:
        self.assertNotRegex(self.output("ldd", BUILD / "lib/libVkLayer_dragoman.so"), "libstdc|libfmt")

    def test_only_entry_points_are_exported(self) -> None:
        def exports(library: str) -> list[str]:
            return self.output("nm", "-D", "--defined-only", "-j", BUILD / library).split()

        self.assertEqual(exports("lib/libVkLayer_dragoman_order.so"), ["vkNegotiateLoaderLayerInterfaceVersion"])
        for name in exports("lib/libVkLayer_dragoman.so"):
            self.assertRegex(name, "^vk(NegotiateLoaderLayerInterfaceVersion|Get.*ProcAddr|Enumerate.*Properties)$")
        self.assertEqual({name.split("_")[0] for name in exports("lib/libdragoman.so")}, {"dragoman"})
