from django.urls import include, path

urlpatterns = [
    path("", include("disco.exchange.api.urls")),
    path("", include("disco.exchange.imports.urls")),
    path("", include("disco.exchange.folder.urls")),
    path("", include("disco.exchange.studies.urls")),
    path("", include("disco.exchange.exports.urls")),
    path("", include("disco.exchange.sharing.urls")),
    path("", include("disco.exchange.portfolio.urls")),
]
