from django.urls import path, re_path

from shortlinks.api import views as api
from shortlinks.views import visit

urlpatterns = [
    path("api/v1/links", api.LinksView.as_view(), name="links"),
    path("api/v1/links/bulk", api.BulkView.as_view(), name="links-bulk"),
    path("api/v1/stats", api.AccountStatsView.as_view(), name="stats"),
    path("api/v1/links/<path:code>/stats", api.StatsView.as_view(), name="link-stats"),
    path("api/v1/links/<path:code>/qr.png", api.QRImageView.as_view(), name="link-qr-png"),
    path("api/v1/links/<path:code>/qr.svg", api.QRView.as_view(), name="link-qr"),
    path("api/v1/links/<path:code>", api.LinkView.as_view(), name="link"),
    re_path(r"^s/(?P<path>[\s\S]*)\Z", visit, name="visit"),
    re_path(r"^S/(?P<path>[\s\S]*)\Z", visit),
]
