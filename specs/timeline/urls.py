from django.urls import path

from specs.timeline import views

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/timeline/", views.timeline, name="timeline"),
    path("spaces/<int:space_id>/milestones/drawer/", views.add_milestone, name="milestone-add"),
    path("items/<int:item_id>/date/drawer/", views.move_date, name="milestone-move"),
    path("items/<int:item_id>/date/reason/", views.explain_move, name="milestone-explain"),
    path("items/<int:item_id>/reached/", views.reach, name="milestone-reach"),
    path("items/<int:item_id>/reached-on-time/", views.reach, {"on_its_day": True}, name="milestone-on-time"),
    path("items/<int:item_id>/not-reached/", views.reach, {"is_reached": False}, name="milestone-unreach"),
    path("items/<int:item_id>/later/drawer/", views.postpone, name="requirement-postpone"),
    path("items/<int:item_id>/now/", views.bring_in, name="requirement-bring-in"),
]
