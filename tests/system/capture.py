"""Captures the demo with RenderDoc, and replays each capture in this process, which has no Dragoman."""

import os
import unittest
from pathlib import Path
from typing import Any

from common import BUILD, LAYER, SCENES, Case, has_renderdoc

if has_renderdoc():
    import renderdoc
    from PIL import Image

DEMO = (BUILD / "examples/example_demo", SCENES, "out", "mountain-lake")


def setUpModule() -> None:
    if not has_renderdoc():
        raise unittest.SkipTest("RenderDoc is not installed")
    os.environ.pop("DRAGOMAN_ENABLE", None)
    os.environ.setdefault("VK_DRIVER_FILES", ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd.*"))))
    renderdoc.InitialiseReplay(renderdoc.GlobalEnvironment(), [])


def tearDownModule() -> None:
    renderdoc.ShutdownReplay()


class Capture(Case):
    def replay_draw(self, path: Path) -> Any:
        capture = renderdoc.OpenCaptureFile()
        self.addCleanup(capture.Shutdown)
        self.assertTrue(capture.OpenFile(str(path), "", None).OK())
        result, replay = capture.OpenCapture(renderdoc.ReplayOptions(), None)
        self.assertTrue(result.OK(), result.Message())
        self.addCleanup(replay.Shutdown)
        (draw,) = (action for action in replay.GetRootActions() if action.flags & renderdoc.ActionFlags.Drawcall)
        replay.SetFrameEvent(draw.eventId, True)
        return replay

    def test_captures_hold_our_spirv_and_give_the_same_pixels(self) -> None:
        log = self.output(BUILD / "bin/dragoman", "run", "--renderdoc", "--", *DEMO, DRAGOMAN_DUMP="dump", DRAGOMAN_DEBUG_INFO="1")
        self.assertNotIn("warning", log)
        modules = {path.read_bytes() for path in self.folder.glob("dump/*.spv")}
        for guest, instruction in (("maxwell", "FFMA"), ("gcn", "v_mul_f32"), ("dxil", "fmul")):
            with self.subTest(guest):
                stem = f"{self.folder}/out/mountain-lake-{guest}"
                replay = self.replay_draw(Path(f"{stem}_capture.rdc"))
                state = replay.GetPipelineState()
                self.assertIn(bytes(state.GetShaderReflection(renderdoc.ShaderStage.Vertex).rawBytes), modules)
                fragment = state.GetShaderReflection(renderdoc.ShaderStage.Fragment)
                self.assertIn(bytes(fragment.rawBytes), modules)
                self.assertIn(instruction, fragment.debugInfo.files[0].contents)
                pixels = bytes(replay.GetTextureData(state.GetOutputTargets()[0].resourceId, renderdoc.Subresource()))
                with Image.open(f"{stem}.png") as picture:
                    self.assertTrue(pixels == picture.tobytes(), "the replay's pixels differ")
                self.assertGreater(len(set(pixels)), 100)

    def test_naming_the_layer_puts_it_above_renderdoc(self) -> None:
        variables = {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/share", "VK_INSTANCE_LAYERS": LAYER, "DRAGOMAN_DUMP": "dump"}
        self.assertNotIn("warning", self.output(*DEMO, succeeds=True, ENABLE_VULKAN_RENDERDOC_CAPTURE="1", **variables))
        replay = self.replay_draw(self.folder / "out/mountain-lake-maxwell_capture.rdc")
        fragment = replay.GetPipelineState().GetShaderReflection(renderdoc.ShaderStage.Fragment)
        self.assertIn(bytes(fragment.rawBytes), {path.read_bytes() for path in self.folder.glob("dump/*.spv")})

    def test_the_layer_warns_when_it_is_below_renderdoc(self) -> None:
        log = self.output(
            *DEMO[:3],
            "no-scene",
            ENABLE_VULKAN_RENDERDOC_CAPTURE="1",
            VK_ADD_LAYER_PATH=BUILD / "share/vulkan/explicit_layer.d",
            VK_INSTANCE_LAYERS=LAYER,
        )
        self.assertIn("RenderDoc is above Dragoman", log)
