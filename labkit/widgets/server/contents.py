"""How the server opens, saves, renames and copies notebooks."""

import asyncio
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from labkit.widgets.kept import file as kept_work
from labkit.widgets.server import resting
from labkit.widgets.server.connection import witness

Model = dict[str, Any]  # a file, as the server's interface describes it


class LessonFiles(AsyncLargeFileManager):
    """A notebook is saved with the last still of each view, and its kept work goes where it goes."""

    parent: Any  # the server

    async def save(self, model: Model, path: str = "") -> Model:
        if not _holds_notebook(model):
            return await super().save(model, path)
        widgets, is_new = resting.widgets_in(model["content"]), not self._on_disk(path).exists()
        await asyncio.to_thread(resting.rest, model["content"], dict(witness.shown))
        saved = await super().save(model, path)
        for other, kernel in (await self._kernels()).items() if is_new else ():
            if widgets & witness.widgets_of(kernel):  # Save As
                kept_work.copy(self._on_disk(other), self._on_disk(path))
        return saved

    async def get(self, path: str, content: bool = True, *args: Any, **options: Any) -> Model:
        model = await super().get(path, content, *args, **options)
        if _holds_notebook(model):
            resting.rest(model["content"], {})  # another server may have saved it
            resting.wake(model["content"], witness.widgets_of((await self._kernels()).get(model["path"], "")))
        return model

    async def rename(self, old_path: str, new_path: str) -> None:
        await super().rename(old_path, new_path)
        if old_path.endswith(".ipynb"):
            kept_work.move(self._on_disk(old_path), self._on_disk(new_path))
        for path, kernel in (await self._kernels()).items():
            if f"{path}/".startswith(f"{old_path}/"):
                await self._tell_path(kernel, self._on_disk(new_path + path.removeprefix(old_path)))

    async def copy(self, from_path: str, to_path: str | None = None) -> Model:
        model = await super().copy(from_path, to_path)
        if model["type"] == "notebook":
            kept_work.copy(self._on_disk(from_path), self._on_disk(model["path"]))
        return model

    async def _kernels(self) -> dict[str, str]:
        """The id of each open notebook's kernel, by the notebook's path."""
        sessions = await self.parent.session_manager.list_sessions() if self.parent else []
        return {session["path"]: session["kernel"]["id"] for session in sessions if session["kernel"]}

    async def _tell_path(self, kernel: str, path: Path) -> None:
        """Jupyter itself tells a kernel its notebook's new path only when it restarts."""
        client = self.parent.kernel_manager.get_kernel(kernel).client()
        code = f"__import__('os').environ[{kept_work.NOTEBOOK_VARIABLE!r}] = {str(path)!r}"
        with closing(client.shell_channel), suppress(TimeoutError):  # a busy kernel does it after its cell
            await client.execute(code, silent=True, stop_on_error=False, reply=True, timeout=2)

    def _on_disk(self, path: str) -> Path:
        return Path(self.root_dir, path.strip("/"))


def _holds_notebook(model: Model) -> bool:
    return model.get("type") == "notebook" and isinstance(model.get("content"), dict)
