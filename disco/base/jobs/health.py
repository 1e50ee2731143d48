"""`/healthz`: 200 when the database, its migrations and a worker for each queue are ready, else 503."""

from functools import cache

from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from disco.base.jobs.kinds import queues_in_use
from disco.base.jobs.presence import served_queues


@login_not_required
@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    missing = missing_parts()
    return JsonResponse({"ready": not missing, "waiting_for": missing}, status=503 if missing else 200)


def missing_parts() -> list[str]:
    try:
        applied = MigrationRecorder(connection).applied_migrations()
        served = served_queues()
    except Error:
        return ["database"]
    missing = [] if _latest_migrations() <= applied.keys() else ["migrations"]
    return missing + [f"{queue} worker" for queue in queues_in_use() if queue not in served]


@cache
def _latest_migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())
