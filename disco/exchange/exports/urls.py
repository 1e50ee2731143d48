from django.urls import path

from disco.exchange.exports import views

FEATURE = "w/<str:workspace>/f/<str:feature>"

urlpatterns = [
    path(f"{FEATURE}/dashboard/", views.dashboard, name="dashboard"),
    path(f"{FEATURE}/documents/", views.documents, name="documents"),
    path(f"{FEATURE}/documents/<str:name>", views.document, name="document"),
]
