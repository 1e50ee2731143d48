from django.urls import path

from disco.sharing import public_views, views

WORKSPACE = "w/<str:workspace>"

urlpatterns = [
    path(f"{WORKSPACE}/f/<str:feature>/sharing/", views.sharing, name="sharing"),
    path(f"{WORKSPACE}/f/<str:feature>/sharing/links/", views.make_link, name="share-link-make"),
    path(f"{WORKSPACE}/share-links/<int:link_id>/revoke/", views.revoke_link, name="share-link-revoke"),
    path(f"{WORKSPACE}/portfolio/roadmap/share/", views.share_roadmap, name="roadmap-share"),
    path(f"{WORKSPACE}/settings/sharing/", views.overview, name="sharing-settings"),
    path("s/<slug:token>/", public_views.shared, name="shared"),
    path("s/<slug:token>/pdf", public_views.shared_pdf, name="shared-pdf"),
]
