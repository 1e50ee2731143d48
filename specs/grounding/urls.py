from django.urls import include, path

from specs.grounding import views

of_a_repository = [
    path("", views.repository, name="repository"),
    path("snapshots/new/", views.new_snapshot, name="snapshot-add"),
    path("refresh/", views.refresh, name="repository-refresh"),
    path("token/forget/", views.forget_token, name="repository-forget-token"),
    path("remove/", views.remove, name="repository-remove"),
]

urlpatterns = [
    path("w/<str:workspace>/code/", views.code, name="code"),
    path("w/<str:workspace>/code/new/", views.new_repository, name="repository-add"),
    path("repositories/<int:repository_id>/", include(of_a_repository)),
    path("items/<int:item_id>/pin/", views.pin, name="code-pin"),
    path("items/<int:item_id>/code-suggestions/", views.suggest, name="code-suggest"),
]
