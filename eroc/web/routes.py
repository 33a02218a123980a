"""The JSON routes."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from eroc.web.serving import served_model


async def health(_request: Request) -> JSONResponse:
    model = served_model()
    return JSONResponse({"status": "ok", "model": model.label, "notice": model.provenance.notice})


ROUTES = [Route("/api/v1/health", health)]
