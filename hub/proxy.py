"""The hub's proxy, with the socket settings that live views and uploads need. It has no options for them."""

from functools import partial

from configurable_http_proxy import cli, configproxy, handlers

from labkit.widgets.server.connection import LARGEST_MESSAGE


class PromptProxyHandler(handlers.ProxyHandler):
    max_message_size = LARGEST_MESSAGE

    def open(self, *args: str, **kwargs: str) -> None:
        # Else a picture waits up to 40 ms for the message before it to be acknowledged.
        self.set_nodelay(True)


configproxy.ProxyHandler = PromptProxyHandler
handlers.websocket_connect = partial(handlers.websocket_connect, max_message_size=LARGEST_MESSAGE)
cli.main()
