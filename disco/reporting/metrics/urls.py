from django.urls import path

from disco.reporting.metrics import views

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/metrics/", views.metrics, name="metrics"),
    path("items/<int:item_id>/readings/drawer/", views.record, name="metric-record"),
    path("items/<int:item_id>/readings/file/drawer/", views.upload, name="metric-upload"),
    path("items/<int:item_id>/readings/remove/", views.remove, name="metric-remove"),
    path("items/<int:item_id>/bet/date/drawer/", views.set_date, name="metric-date"),
    path("items/<int:item_id>/bet/drawer/", views.answer, name="metric-answer"),
    path("items/<int:item_id>/bet/lesson/drawer/", views.lesson, name="metric-lesson"),
]
