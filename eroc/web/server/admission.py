"""How much of the server the API's calls may hold, and for how long."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager

import anyio

from eroc.errors import ErocError
from eroc.workflows.api import MOST_BYTES, SMALL_BYTES, TooLargeError

STALL_SECONDS = 10.0
UPLOAD_SECONDS = 60.0
RETRY_SECONDS = 5


class TooSlowError(ErocError):
    pass


class BusyError(ErocError):
    def __init__(self) -> None:
        super().__init__("The server is busy with other calls. Try again shortly.")


class Uploads:
    """The bodies in memory, from their first byte until they are answered. For the event loop's thread alone."""

    def __init__(self, most_bytes: int, kept_for_small: int) -> None:
        self._most_bytes = most_bytes
        self._kept_for_small = kept_for_small
        self._held = 0

    @contextmanager
    def body(self) -> Iterator[bytearray]:
        body = bytearray()
        try:
            yield body
        finally:
            self._held -= len(body)
            body.clear()  # an error's traceback may outlive the call

    async def receive(self, chunks: AsyncIterator[bytes], body: bytearray) -> None:
        last_moment = anyio.current_time() + UPLOAD_SECONDS
        with anyio.move_on_after(min(STALL_SECONDS, UPLOAD_SECONDS)) as waiting:
            async for chunk in chunks:
                self._add(chunk, body)
                waiting.deadline = min(anyio.current_time() + STALL_SECONDS, last_moment)
        if waiting.cancelled_caught:
            raise TooSlowError(
                f"The body stalled for {STALL_SECONDS:g} s, or took over {UPLOAD_SECONDS:g} s to arrive."
            )

    def _add(self, chunk: bytes, body: bytearray) -> None:
        size = len(body) + len(chunk)
        if size > MOST_BYTES:
            raise TooLargeError(f"The body is over the limit of {MOST_BYTES // 2**20} MB.")
        room = self._most_bytes - (self._kept_for_small if size > SMALL_BYTES else 0)
        if chunk and self._held + len(chunk) > room:
            raise BusyError
        self._held += len(chunk)
        body += chunk


class Lane:
    """Calls of one weight, which wait only for each other."""

    def __init__(self, threads: int, most_calls: int) -> None:
        self._threads = anyio.CapacityLimiter(threads)
        self._most_calls = most_calls
        self._calls = 0

    async def run(self, work: Callable[[], bytes]) -> bytes:
        if self._calls >= self._most_calls:
            raise BusyError
        self._calls += 1
        try:
            return await anyio.to_thread.run_sync(work, limiter=self._threads)
        finally:
            self._calls -= 1
