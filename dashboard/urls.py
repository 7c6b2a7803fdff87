from django.urls import include, path

from dashboard import api_docs, bot, playground, sign_in

urlpatterns = [
    path("", playground.show, name="playground"),
    path("try", playground.ask, name="playground-ask"),
    path("shorten", playground.shorten, name="playground-shorten"),
    path("sign-in/<int:user_id>/<str:token>", sign_in.enter, name="sign-in"),
    path("bot", bot.page, name="bot"),
    path(".well-known/http-message-signatures-directory", bot.key_directory, name="bot-keys"),
    path("app/", include("dashboard.workspace.urls")),
    path("api/docs", api_docs.page, name="api-docs"),
    path("api/schema", api_docs.schema, name="api-schema"),
]
