from django.urls import path

from moderation.accounts import login_throttle
from moderation.api import usage, views

urlpatterns = [
    path("api/v1/takedowns", views.TakedownsView.as_view(), name="takedowns"),
    path("api/v1/takedowns/bulk", views.BulkTakedownsView.as_view(), name="takedowns-bulk"),
    path("api/v1/takedowns/<int:id>", views.TakedownView.as_view(), name="takedown"),
    path("api/v1/reports", views.ReportsView.as_view(), name="reports"),
    path("api/v1/usage", usage.UsageView.as_view(), name="account-usage"),
    path("admin/login/", login_throttle.login, name="login"),  # Ahead of the admin's own.
]
