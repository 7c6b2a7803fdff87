from django.urls import re_path

from imaging import views

FILE_NAME = r"(?P<key>[0-9a-f]{32})(?:-(?P<digest>[0-9a-f]{12}))?\.(?P<extension>webp|jpg)"

urlpatterns = [re_path(rf"^images/{FILE_NAME}$", views.serve, name="image")]
