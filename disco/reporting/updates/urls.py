from django.urls import path

from disco.reporting.updates import views

UPDATES = "w/<str:workspace>/f/<str:feature>/updates"

urlpatterns = [
    path(f"{UPDATES}/", views.updates, name="updates"),
    path(f"{UPDATES}/follow/", views.follow, name="updates-follow"),
    path(f"{UPDATES}/<int:update_id>/markdown/", views.markdown, name="update-markdown"),
    path(f"{UPDATES}/<int:update_id>/remove/", views.remove, name="update-remove"),
]
