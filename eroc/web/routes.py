"""The JSON routes."""

import anyio
import streamlit as st
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route

from eroc.errors import ErocError
from eroc.web.openapi import describe
from eroc.web.serving import served_model
from eroc.workflows.api import MOST_BYTES, TooLargeError, answer

_PRIVATE = {"Cache-Control": "no-store"}
_SCORING_THREADS = anyio.CapacityLimiter(4)  # bounds memory; further calls wait their turn


async def health(_request: Request) -> Response:
    model = served_model()
    return JSONResponse({"status": "ok", "model": model.label, "notice": model.provenance.notice})


async def openapi(_request: Request) -> Response:
    return JSONResponse(describe(served_model()))


async def predict(request: Request) -> Response:
    try:
        results = await anyio.to_thread.run_sync(answer, served_model(), await _body(request), limiter=_SCORING_THREADS)
    except ErocError as error:
        message = str(error).encode(errors="replace").decode()
        return JSONResponse({"error": message}, 413 if isinstance(error, TooLargeError) else 400, _PRIVATE)
    except ClientDisconnect:
        return Response(status_code=400)
    return Response(results, headers=_PRIVATE, media_type="application/json")


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_BYTES:
            raise TooLargeError(f"The body is over the limit of {MOST_BYTES // 2**20} MB.")
    return bytes(body)


_API = [
    Route("/v1/health", health),
    Route("/v1/openapi.json", openapi),
    Route("/v1/predict", predict, methods=["POST"]),
]
# Streamlit does not move these under its base path. They stay at the root too, for health checks.
_BASES = dict.fromkeys(["", f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")])
# Mounted, so that a mistyped path is a 404 and not the web page.
ROUTES = [Mount(f"{base}/api", routes=_API) for base in _BASES]
