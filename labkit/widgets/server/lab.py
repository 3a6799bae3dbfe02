"""JupyterLab for one student: on loopback, with its token, and quick to pass small messages on."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp

LARGEST_MESSAGE = 100 * 2**20


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Suits views that ask for sixty frames a second."""

    async def prepare(self) -> None:
        # An uploaded photograph is one message, and at the usual 10 MiB the connection would just drop.
        self.websocket_handler.settings["websocket_max_message_size"] = LARGEST_MESSAGE
        await super().prepare()

    def connect(self) -> Any:
        # Else a picture waits up to 40 ms for the message before it to be acknowledged.
        self.websocket_handler.set_nodelay(True)
        return super().connect()

    def handle_outgoing_message(self, stream: Any, outgoing_msg: list[Any]) -> None:
        parts: Any = self.session.feed_identities(outgoing_msg)[1]
        _, header, parent, _, content = parts[:5]
        # For each "busy" the page changes its icon and its toolbar, which costs more than the frame and flickers.
        if json.loads(header)["msg_type"] == "status" and json.loads(parent).get("msg_type") == "comm_msg":
            if json.loads(content)["execution_state"] == "busy":
                return
        super().handle_outgoing_message(stream, outgoing_msg)


def serve(folder: Path, port: int, browser: bool, first: Path | None = None) -> None:
    """Run until interrupted. `first` is a notebook to open."""
    settings = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.root_dir": folder.resolve(),
        "ServerApp.allow_root": True,  # containers have no other user
        "ServerApp.open_browser": browser,
        "ServerApp.kernel_websocket_connection_class": f"{__name__}.{PromptConnection.__name__}",
        "MappingKernelManager.transport_encryption": "auto",  # or other users of the machine could listen in
        "LabApp.open_browser": browser,
        "LabApp.default_url": f"/lab/tree/{quote(first.name)}" if first else "/lab",
        "LabApp.news_url": "",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
    }
    LabApp.launch_instance([f"--{name}={value}" for name, value in settings.items()])
