from django.urls import include, path

from disco.documents import comment_views, views
from disco.documents.history.views import restore

of_a_document = [
    path("blocks/", views.blocks, name="document-blocks"),
    path("save/", views.save, name="document-save"),
    path("suggest/", views.suggest, name="document-suggest"),
    path("rename/", views.rename, name="document-rename"),
    path("track/", views.track, name="document-track"),
    path("completions/", views.completions, name="document-completions"),
    path("diagram/", views.diagram, name="document-diagram"),
    path("diagrams/<slug:digest>/", views.diagram_picture, name="document-diagram-picture"),
    path("comments/", comment_views.comment, name="document-comment"),
    path("restore/", restore, name="document-restore"),
    path("fields/", views.fields, name="document-fields"),
]

urlpatterns = [
    path("documents/<int:item_id>/", include(of_a_document)),
    path("comments/<int:comment_id>/", comment_views.in_margin, name="comment-in-margin"),
]
