"""JupyterLab for one student: on loopback, with its token, and quick to pass small messages on."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Without TCP_NODELAY, a picture waits up to 40 ms behind the small status message before it."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def serve(folder: Path, port: int, browser: bool, first: Path | None = None) -> None:
    """Run until interrupted. `first` is a notebook to open."""
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.root_dir": folder.resolve(),
        "ServerApp.allow_root": True,  # containers have no other user
        "ServerApp.open_browser": browser,
        "ServerApp.kernel_websocket_connection_class": f"{__name__}.{PromptConnection.__name__}",
        "LabApp.open_browser": browser,
        "LabApp.default_url": f"/lab/tree/{quote(first.name)}" if first else "/lab",
        "LabApp.news_url": "",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    LabApp.launch_instance([f"--{name}={value}" for name, value in settings.items()])
