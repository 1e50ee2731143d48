from django.urls import path

from disco.exchange.folder import views

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/documents/folder.zip", views.folder, name="folder-download"),
    path("items/<int:item_id>/hand-off.zip", views.hand_off_download, name="hand-off-download"),
]
