from django.urls import include, path

from specs.views import acts, pages

of_a_feature = [
    path("", pages.spec_list, name="specs"),
    path("<str:key>/", pages.spec, name="spec"),
    path("<str:key>/review/", pages.review, name="spec-review"),
    path("<str:key>/grid/", pages.grid, name="spec-grid"),
    path("<str:key>/<str:tab>/", pages.spec, name="spec-tab"),
]

of_an_item = [
    path("spec/", acts.start, name="spec-start"),
    path("readiness/", pages.readiness_panel, name="spec-readiness"),
    path("fill/", acts.fill, name="spec-fill"),
    path("attest/", acts.attest, name="spec-attest"),
    path("findings/", acts.answer_finding, name="spec-finding"),
    path("withdraw/", acts.withdraw, name="spec-withdraw"),
]

urlpatterns = [
    path("w/<str:workspace>/f/<str:feature>/specs/", include(of_a_feature)),
    path("items/<int:item_id>/", include(of_an_item)),
]
