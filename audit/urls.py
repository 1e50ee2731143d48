from django.urls import path

from audit.views import pages, prompt

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/audit/", pages.feature_audit, name="audit"),
    path("w/<str:workspace>/context/audits/", pages.review, name="audit-review"),
    path("w/<str:workspace>/context/audits/propose/", pages.propose, name="lesson-propose"),
    path("items/<int:item_id>/approval/", pages.approve, name="lesson-approve"),
    path("items/<int:item_id>/audit/", prompt.log, name="audit-log"),
    path("items/<int:item_id>/audit/<int:number>/", prompt.ask, name="audit-ask"),
]
