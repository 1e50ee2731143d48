from django.urls import include, path

from discovery.research.views import analysis, evidence, studies

of_a_study = [
    path("", studies.briefing, name="study"),
    path("reports/", studies.reports, name="study-reports"),
    path("pick/", studies.pick, name="study-pick"),
    path("archive/", studies.archive, name="study-archive"),
    path("analyse/", analysis.analyse, name="study-analyse"),
    path("evidence/", evidence.evidence, name="study-evidence"),
    path("crawl/", evidence.crawl, name="study-crawl"),
    path("crawl/cancel/", evidence.cancel, name="study-crawl-cancel"),
]

urlpatterns = [
    path("w/<str:workspace>/research/", studies.index, name="studies"),
    path("w/<str:workspace>/new-study/", studies.new, name="new-study"),
    path("w/<str:workspace>/research/<str:study>/", include(of_a_study)),
    path("evidence/<int:source_id>/", evidence.source, name="study-source"),
    path("evidence/<int:source_id>/remove/", evidence.remove_source, name="study-source-remove"),
    path("captures/<int:capture_id>/", evidence.capture, name="study-capture"),
    path("captures/<int:capture_id>/remove/", evidence.remove_capture, name="study-capture-remove"),
]
