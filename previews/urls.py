from django.urls import include, path

from previews.api import tokens, views

urlpatterns = [
    path("api/v1/preview", views.PreviewView.as_view(), name="preview"),
    path("api/v1/preview/refresh", views.RefreshView.as_view(), name="refresh"),
    path("api/v1/previews", views.BatchView.as_view(), name="previews"),
    path("api/v1/tokens", tokens.TokensView.as_view(), name="tokens"),
    path("", include("previews.compat.urls")),
]
