from django.urls import path

from disco.exchange.studies import views

urlpatterns = [
    path("w/<str:workspace>/import-study/", views.import_page, name="import-study"),
    path("w/<str:workspace>/research/<str:study>/study.<str:suffix>", views.export, name="study-export"),
]
