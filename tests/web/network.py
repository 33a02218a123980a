"""A proxy on loopback that can delay, stall and cut the connections between a browser and the test's own server."""

import queue
import socket
import threading
import time
from contextlib import suppress


class Network:
    def __init__(self, url):
        self._target = ("127.0.0.1", int(url.rpartition(":")[2]))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._open, self._flowing = [], threading.Event()
        self._flowing.set()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.round_trip = 0.0
        _in_background(self._accept)

    def stall(self):
        self._flowing.clear()

    def restore(self):
        self._flowing.set()

    def cut(self):
        """What was held up is lost."""
        while self._open:
            with suppress(OSError), self._open.pop() as connection:
                connection.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        self.restore()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = [self._listener.accept()[0], socket.create_connection(self._target)]
                self._open += ends
                for source, destination in (ends, ends[::-1]):
                    waiting = queue.SimpleQueue()
                    _in_background(self._take, source, waiting)
                    _in_background(self._pass_on, destination, waiting)

    def _take(self, source, waiting):
        with suppress(OSError):
            while data := source.recv(2**16):
                waiting.put((time.monotonic() + self.round_trip / 2, data))
        waiting.put(None)

    def _pass_on(self, destination, waiting):
        with suppress(OSError):
            for due, data in iter(waiting.get, None):
                time.sleep(max(0, due - time.monotonic()))
                self._flowing.wait()
                destination.sendall(data)
            destination.shutdown(socket.SHUT_WR)


def _in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()
