from django.urls import path

from specs import views

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/specs/", views.spec_list, name="specs"),
    path("w/<str:workspace>/f/<str:feature>/specs/<str:key>/", views.spec, name="spec"),
    path("items/<int:item_id>/spec/", views.start, name="spec-start"),
]
