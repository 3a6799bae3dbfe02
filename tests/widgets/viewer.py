class Viewer:
    """Stands in for the browser's half of a live view."""

    def __init__(self, view):
        self.view = view
        view.canvas.send = self._take

    def _take(self, message, buffers):
        self.last, self.data = message, b"".join(buffers)

    def ask(self, **request):
        self.view.receive({"type": "frame", "viewer": "test", **request})
        return self.last
