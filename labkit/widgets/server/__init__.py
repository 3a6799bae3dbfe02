"""What touches the server, the kernel or the machine that they run on."""


def __getattr__(name: str) -> type:
    # Loaded on first use: every kernel imports this package, and only a server needs the connection.
    if name != "PromptConnection":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from labkit.widgets.server.lab import PromptConnection

    return PromptConnection
