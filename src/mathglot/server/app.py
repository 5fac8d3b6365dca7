"""The routes, and what every request passes on its way to them."""

import hmac
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mathglot.grading.grader import Grader
from mathglot.server.catalogue import Catalogue
from mathglot.server.environments import Environment
from mathglot.server.episodes import Episodes
from mathglot.server.metrics import CONTENT_TYPE, Metrics
from mathglot.server.redis_store import RedisStore
from mathglot.server.referee import Referee
from mathglot.server.settings import Settings
from mathglot.server.store import MemoryStore, Store, UnavailableError
from mathglot.server.wire import as_json
from mathglot.version import __version__


def open_store(settings: Settings) -> Store:
    if settings.redis:
        return RedisStore(settings.redis, settings.max_episodes, settings.idle_timeout)
    return MemoryStore(settings.max_episodes, settings.idle_timeout)


def build_app(settings: Settings, environments: Mapping[str, Environment]) -> Starlette:
    store, grader, metrics = open_store(settings), Grader(settings.grader), Metrics()
    referee = Referee(grader, store, metrics, settings.episode_log)
    catalogue = Catalogue(environments)
    episodes = Episodes(catalogue, store, referee)

    async def health(_: Request) -> Response:
        await store.count()
        return as_json({"status": "ok"})

    async def version(_: Request) -> Response:
        return as_json({"version": __version__, "build_sha": None})

    async def scrape(_: Request) -> Response:
        live = None
        with suppress(UnavailableError):
            live = await store.count()
        return Response(metrics.render(live), headers={"Content-Type": CONTENT_TYPE})

    async def call(request: Request) -> Response:
        with metrics.call_seconds.time():
            return await episodes.call(request)

    async def refuse(_: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            response = as_json({"detail": error.detail}, error.status_code)
        elif isinstance(error, UnavailableError):
            response = as_json({"detail": f"{error} Try again."}, 503, {"Retry-After": "1"})
        else:
            response = as_json({"detail": "Internal error. The server's log has the cause."}, 500)
        metrics.refusals.labels(response.status_code).inc()
        return response

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        referee.close()
        grader.close()
        await store.close()

    root = [
        ("POST", "/create_session", episodes.create_session),
        ("POST", "/create", episodes.create),
        ("POST", "/ping", episodes.ping),
        ("POST", "/delete", episodes.delete),
        ("POST", "/delete_session", episodes.delete_session),
        ("GET", "/health", health),
        ("GET", "/version", version),
        ("GET", "/metrics", scrape),
        ("GET", "/list_environments", catalogue.list_environments),
        ("GET", "/v1/environments/{owner}/{env}/required-secrets", catalogue.required_secrets),
    ]
    bare_or_prefixed = [
        ("POST", "/call", call),
        ("GET", "/prompt", episodes.prompt),
        ("GET", "/messages", episodes.messages),
        ("GET", "/task_tools", episodes.task_tools),
        ("GET", "/tools", catalogue.tools),
        ("GET", "/splits", catalogue.splits),
        ("POST", "/num_tasks", catalogue.num_tasks),
        ("POST", "/task", catalogue.task),
        ("POST", "/tasks", catalogue.tasks),
        ("POST", "/task_range", catalogue.tasks),
    ]
    routes = [Route(path, handler, methods=[method]) for method, path, handler in root]
    routes += [
        Route(prefix + path, handler, methods=[method])
        for method, path, handler in bare_or_prefixed
        for prefix in ("", "/{env}")
    ]
    return Starlette(
        routes=routes,
        middleware=[Middleware(_RequireKey, settings.api_key)] if settings.api_key else [],
        exception_handlers=dict.fromkeys((HTTPException, UnavailableError, Exception), refuse),
        lifespan=lifespan,
    )


class _RequireKey:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"] != "/health":
            headers = Headers(scope=scope)
            # Prometheus can send a bearer token but not this header.
            key = headers.get("x-api-key") or headers.get("authorization", "").removeprefix(
                "Bearer "
            )
            if not hmac.compare_digest(key.encode("latin-1"), self._key):
                app = as_json({"detail": "Send the server's key in the X-API-Key header."}, 401)
        await app(scope, receive, send)
