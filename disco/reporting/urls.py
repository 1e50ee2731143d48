from django.urls import path

from disco.reporting import views

urlpatterns = [
    path("w/<str:workspace>/portfolio/roadmap/", views.roadmap, name="roadmap"),
    path("w/<str:workspace>/portfolio/roadmap/dependencies/", views.depend, name="roadmap-depend"),
]
