from django.urls import include, path

from dashboard.workspace.views import (
    analytics,
    hosts,
    keys,
    link,
    link_list,
    members,
    security,
    sign_in,
    transfer,
    usage,
    webhooks,
)

app_name = "workspace"

of_account = [
    path("", link_list.index, name="links"),
    path("shorten", link_list.shorten, name="shorten"),
    path("links/bulk", link_list.bulk, name="bulk"),
    path("links/new", link.new, name="new-link"),
    path("links/<int:link_id>", link.show, name="link"),
    path("links/<int:link_id>/edit", link.edit, name="edit-link"),
    path("links/<int:link_id>/card", link.card, name="card"),
    path("links/<int:link_id>/qr.svg", link.qr_code, {"kind": "svg"}, name="qr-svg"),
    path("links/<int:link_id>/qr.png", link.qr_code, {"kind": "png"}, name="qr-png"),
    path("links/<int:link_id>/clicks.csv", analytics.link_csv, name="link-csv"),
    path("analytics", analytics.index, name="analytics"),
    path("analytics.csv", analytics.account_csv, name="analytics-csv"),
    path("import", transfer.index, name="import"),
    path("import/<int:job_id>", transfer.show, name="import-job"),
    path("import/<int:job_id>/bad-rows.csv", transfer.bad_rows, name="bad-rows"),
    path("export.csv", transfer.export, name="export"),
    path("members", members.index, name="members"),
    path("members/leave", members.leave, name="leave"),
    path("members/<int:member_id>/role", members.change_role, name="change-role"),
    path("members/<int:member_id>/remove", members.remove, name="remove-member"),
    path("members/<int:member_id>/reset", members.reset_link, name="reset-link"),
    path("invitations", members.invite, name="invite"),
    path("invitations/<int:invitation_id>/withdraw", members.withdraw, name="withdraw"),
    path("keys", keys.index, name="keys"),
    path("keys/<int:key_id>/revoke", keys.revoke, name="revoke-key"),
    path("webhooks", webhooks.index, name="webhooks"),
    path("webhooks/<int:webhook_id>", webhooks.show, name="webhook"),
    path("usage", usage.index, name="usage"),
    path("usage.csv", usage.as_csv, name="usage-csv"),
    path("hosts", hosts.index, name="hosts"),
]

urlpatterns = [
    path("", sign_in.home, name="home"),
    path("sign-in", sign_in.sign_in, name="sign-in"),
    path("sign-in/code", security.second_factor, name="second-factor"),
    path("sign-out", sign_in.sign_out, name="sign-out"),
    path("join/<str:token>", sign_in.join, name="join"),
    path("forgotten", sign_in.forgotten, name="forgotten"),
    path("reset/<int:user_id>/<int:issuer_id>/<str:token>", sign_in.reset, name="reset"),
    path("profile", security.profile, name="profile"),
    path("profile/two-factor", security.manage_two_factor, name="two-factor"),
    path("<int:account_id>/", include(of_account)),
]
