from django.urls import path

from disco.exporters import views

FEATURE = "w/<str:workspace>/f/<str:feature>"

urlpatterns = [
    path(f"{FEATURE}/dashboard/", views.dashboard, name="dashboard"),
    path(f"{FEATURE}/documents/", views.documents, name="documents"),
    path(f"{FEATURE}/documents/folder.zip", views.document, {"name": "folder.zip"}, name="folder-download"),
    path(f"{FEATURE}/documents/<str:name>", views.document, name="document"),
    path(
        "w/<str:workspace>/portfolio/dashboard.html",
        views.portfolio_dashboard,
        name="portfolio-dashboard",
    ),
    path(
        "w/<str:workspace>/research/<str:study>/study.<str:suffix>", views.study_export, name="study-export"
    ),
    path("w/<str:workspace>/portfolio/roadmap.html", views.roadmap, name="roadmap-file"),
    path("items/<int:item_id>/hand-off.zip", views.hand_off_download, name="hand-off-download"),
]
