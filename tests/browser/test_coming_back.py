"""A student tunes, uploads and saves, and comes back another day."""

import base64
import io
import json

from PIL import Image
from playwright.sync_api import expect

from labkit.widgets.kept.notebook import WRITE_AFTER
from tools import browser

TUNED = """\
import labkit as lk
grey = lk.Param(lk.u8, 0, 0, 200, label="grey")
def frame(files):
    return [[grey.value]], f"grey {grey.value}, files {[int(file.content) for file in files]}"
lk.Row(lk.Screen(frame, grey, files=lk.upload(), zoom=40, alt="A flat grey"), lk.Still([[255]], zoom=40))"""
LATER = 'print(f"exported {grey.value}")'
OTHER = "lk.slider(1, 0, 9)"


def upload(page, file, content):
    file.write_bytes(content)
    with page.expect_file_chooser() as chooser:
        page.locator(".widget-upload").click()
    chooser.value.set_files(file)


def name_it(page, command, name):
    browser.choose(page, "File", command)
    page.locator(".jp-Dialog input").fill(name)
    with page.expect_response(lambda it: it.request.method in ("PUT", "PATCH") and "/contents/" in it.url):
        page.keyboard.press("Enter")


def test_work_and_stills_outlast_a_reload_the_kernel_and_the_server(lab, written, tmp_path):
    with lab.notebook(written("Untitled.ipynb", TUNED, LATER, OTHER), run=False) as page:
        name_it(page, "Rename Notebook…", "mine.ipynb")  # its kernel has started under the old name
        browser.run_all(page)
        caption, stopped = page.locator(".labkit-caption"), page.locator(".labkit-stopped")
        browser.pixels(page.locator(".labkit canvas"))
        page.get_by_role("slider").first.press("End")
        upload(page, tmp_path / "good", b"12")
        expect(caption).to_have_text("grey 200, files [12]")
        upload(page, tmp_path / "bad", b"twelve")
        expect(page.locator(".labkit-error")).to_contain_text("ValueError")
        browser.save(page)

        page.reload()  # the kernel is still there, so the view is live
        expect(caption).to_have_text("grey 200, files [12]")
        expect(stopped).to_have_text("")
        lab.stop()
        expect(stopped).to_contain_text("This view has stopped")

    path = lab.folder / "mine.ipynb"
    outputs = [cell["outputs"][0] for cell in json.loads(path.read_bytes())["cells"]]
    assert "jupyter.widget-view" not in path.read_text()
    assert Image.open(io.BytesIO(base64.b64decode(outputs[0]["data"]["image/png"]))).getpixel((9, 9)) == (200,) * 3

    lab.start()
    with lab.notebook(path, run=False) as page:
        expect(page.get_by_text("To bring it to life")).to_have_count(2)
        assert page.get_by_alt_text("A flat grey").evaluate("still => still.naturalWidth") > 80
        assert page.get_by_text("widget").count() == 0
        page.get_by_alt_text("A flat grey").click()
        page.keyboard.type("dd")
        assert page.locator(".jp-Cell").count() == 3

        browser.run_all(page)
        expect(page.locator(".labkit-caption")).to_have_text("grey 200, files [12]")
        expect(page.get_by_text("exported 200")).to_be_visible()
        page.get_by_text("Reset this view").click()
        expect(page.locator(".labkit-caption")).to_have_text("grey 0, files []")
        page.get_by_text("Bring them back").click()
        expect(page.locator(".labkit-caption")).to_have_text("grey 200, files [12]")

        browser.choose(page, "Kernel", "Restart Kernel…")
        page.locator(".jp-Dialog").get_by_text("Restart", exact=True).click()
        expect(page.locator(".labkit-stopped")).to_contain_text("its kernel has gone")
        page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for()


def test_save_as_takes_the_kept_work_along(lab, written):
    with lab.notebook(written("first.ipynb", TUNED)) as page:
        page.get_by_role("slider").press("End")
        expect(page.get_by_text("Your changes are kept")).to_be_visible()
        page.wait_for_timeout(1000 * WRITE_AFTER + 500)
        kept = lab.folder / "kept-work/first/values.json"
        name_it(page, "Save Notebook As…", "second.ipynb")
        assert (lab.folder / "kept-work/second/values.json").read_text() == kept.read_text()
