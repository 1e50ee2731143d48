from django.urls import path

from disco.signoff import views

urlpatterns = [
    path("spaces/<int:space_id>/log/", views.log, name="space-log"),
    path("spaces/<int:space_id>/changes/", views.changes, name="signoff-changes"),
    path("spaces/<int:space_id>/log.json", views.log_file, name="space-log-download"),
    path("spaces/<int:space_id>/receipt.json", views.receipt, name="space-receipt"),
]
