from django.urls import path

from disco.exchange.portfolio import views

urlpatterns = [
    path("w/<str:workspace>/portfolio/dashboard.html", views.dashboard, name="portfolio-dashboard"),
]
