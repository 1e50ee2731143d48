from django.urls import include, path

from discovery.loop import views

of_a_feature = [
    path("", views.panel, name="loop"),
    path("direct/", views.direct, name="loop-direct"),
    path("decide/", views.decide, name="loop-decide"),
]

urlpatterns = [path("w/<str:workspace>/f/<str:feature>/agents/", include(of_a_feature))]
