from django.urls import path

from disco.base.jobs import health, views

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("jobs/<int:job_id>/", views.job, name="job"),
]
