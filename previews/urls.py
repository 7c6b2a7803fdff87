from django.urls import path

from previews.api import tokens, views
from previews.compat.microlink import MicrolinkView
from previews.compat.oembed import OembedView

urlpatterns = [
    path("api/v1/preview", views.PreviewView.as_view(), name="preview"),
    path("api/v1/preview/refresh", views.RefreshView.as_view(), name="refresh"),
    path("api/v1/previews", views.BatchView.as_view(), name="previews"),
    path("api/v1/tokens", tokens.TokensView.as_view(), name="tokens"),
    path("compat/microlink", MicrolinkView.as_view(), name="microlink"),
    path("oembed", OembedView.as_view(), name="oembed"),
]
