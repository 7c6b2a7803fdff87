from django.urls import path

from previews.playground import api_docs, sign_in, views

urlpatterns = [
    path("", views.show, name="playground"),
    path("try", views.ask, name="playground-ask"),
    path("sign-in/<int:user_id>/<str:token>", sign_in.enter, name="sign-in"),
    path("api/docs", api_docs.page, name="api-docs"),
    path("api/schema", api_docs.schema, name="api-schema"),
]
