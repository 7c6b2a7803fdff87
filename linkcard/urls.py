from django.contrib import admin
from django.urls import include, path

from linkcard import health

urlpatterns = [
    path("", include("previews.urls")),
    path("", include("events.urls")),
    path("", include("imaging.urls")),
    path("", include("moderation.urls")),
    path("", include("shortlinks.urls")),
    path("", include("dashboard.urls")),
    path("readyz", health.ready),
    path("admin/", admin.site.urls),
]

handler400 = "backends.web.middleware.bad_request"
handler404 = "backends.web.middleware.not_found"
handler500 = "backends.web.middleware.server_error"
