"""The process of one heavy job: a pickled task on standard input, and its outcome on standard output."""

import os
import pickle
import sys
import threading

from eroc.errors import ErocError, kind_and_place


def _end_with_server() -> None:
    """The server holds standard input open for as long as it lives."""
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    if sys.platform != "win32":
        os.nice(19)
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's printing must not mix with the result
    try:
        task = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_server, daemon=True).start()
        outcome = pickle.dumps((task(), None))
    except Exception as error:
        outcome = pickle.dumps((None, error if isinstance(error, ErocError) else kind_and_place(error)))
    results.write(outcome)
    results.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
