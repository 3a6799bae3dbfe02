import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from labkit.cli import main
from labkit.scene import Renderer, load_scene
from labkit.scene.scene_file import BUNDLED


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: CliRunner().invoke(main, ["render", *words.split()])


def test_the_png_is_the_renderers_picture(render):
    figures = json.loads(render("ring -o out.png --size 61x40 --threads 2 --frames 3 --json").stdout)
    assert figures["triangles"] == 1024 and figures["ms_per_frame"] > 0
    assert np.array_equal(Image.open("out.png"), Renderer().render(load_scene("ring"), (61, 40))[..., :3])


def test_a_gif_holds_every_frame(render):
    assert render("-o out.gif --size 64x64 --frames 5").exit_code == 0
    with Image.open("out.gif") as gif:
        assert (gif.n_frames, gif.info["duration"]) == (5, 40)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("gone.yaml -o out.png", "no file gone.yaml"),
        ("-o out.yaml", "must end in .png or .gif"),
        ("-o gone/out.png", "no folder gone"),
        ("-o out.png --size 800", "WIDTHxHEIGHT"),
        ("-o out.png --size 0x5", "1 to 8192"),
        ("-o out.png --time nan", "number of seconds"),
        ("-o out.png --threads 0", "1 to 256 threads"),
    ],
)
def test_a_mistake_ends_in_one_message(render, words, message):
    result = render(words)
    assert result.exit_code and message in result.stderr and not result.stdout


def test_a_scenes_own_texture_is_never_overwritten(render):
    shutil.copytree(BUNDLED, "own")
    assert "one of this command's inputs" in render("own/planet.yaml -o own/planet-specular.png").stderr
