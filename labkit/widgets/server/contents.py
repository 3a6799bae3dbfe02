"""How the server opens, saves, renames and copies notebooks."""

import asyncio
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from labkit.widgets.kept import file as kept_work
from labkit.widgets.server import resting
from labkit.widgets.server.connection import witness

Model = dict[str, Any]  # a file, as the server's interface describes it


class LessonFiles(AsyncLargeFileManager):
    """A notebook is saved with the last still of each view, and its kept work goes where it goes."""

    async def save(self, model: Model, path: str = "") -> Model:
        if _holds_notebook(model):
            await asyncio.to_thread(resting.rest, model["content"], dict(witness.shown))
        return await super().save(model, path)

    async def get(self, path: str, content: bool = True, *args: Any, **options: Any) -> Model:
        model = await super().get(path, content, *args, **options)
        if _holds_notebook(model):
            resting.rest(model["content"], {})  # another server may have saved it
            resting.wake(model["content"], await self._widgets_of(model["path"]))
        return model

    async def _widgets_of(self, path: str) -> set[str]:
        sessions = await self.parent.session_manager.list_sessions()  # type: ignore[union-attr]
        return {id for it in sessions if it["path"] == path for id in witness.widgets_of(it["kernel"]["id"])}

    async def rename(self, old_path: str, new_path: str) -> None:
        await super().rename(old_path, new_path)
        if old_path.endswith(".ipynb"):
            kept_work.move(self._on_disk(old_path), self._on_disk(new_path))

    async def copy(self, from_path: str, to_path: str | None = None) -> Model:
        model = await super().copy(from_path, to_path)
        if model["type"] == "notebook":
            kept_work.copy(self._on_disk(from_path), self._on_disk(model["path"]))
        return model

    def _on_disk(self, path: str) -> Path:
        return Path(self.root_dir, path.strip("/"))


def _holds_notebook(model: Model) -> bool:
    return model.get("type") == "notebook" and isinstance(model.get("content"), dict)
