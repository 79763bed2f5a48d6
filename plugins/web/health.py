"""Liveness and readiness probes, and Prometheus metrics. None needs the token."""

from time import perf_counter

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from prometheus_client.aiohttp import make_aiohttp_handler

from nivaradi.bot.host import Host
from nivaradi.bot.metrics import Metrics

PROBES = ("/healthz", "/readyz", "/metrics")


def routes(host: Host) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.json_response({"alive": True})

    async def ready(_: web.Request) -> web.Response:
        problems = host.problems()
        report = {"ready": not problems, "problems": problems}
        return web.json_response(report, status=503 if problems else 200)

    return [
        web.get("/healthz", alive),
        web.get("/readyz", ready),
        web.get("/metrics", make_aiohttp_handler(host.metrics.registry)),
    ]


def measure_requests(metrics: Metrics) -> Middleware:
    requests = metrics.counter("http_requests", "HTTP requests answered.", "route", "status")
    seconds = metrics.histogram("http_request_seconds", "Time to answer a request.", "route")

    @web.middleware
    async def measure(request: web.Request, handler: Handler) -> web.StreamResponse:
        started = perf_counter()
        response = await handler(request)
        # Never the path itself, which is the client's to choose.
        resource = request.match_info.route.resource
        route = resource.canonical if resource else "unknown"
        requests.labels(route, response.status).inc()
        seconds.labels(route).observe(perf_counter() - started)
        return response

    return measure
