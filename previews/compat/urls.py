from django.urls import path

from previews.compat.credentials import KeyInPath
from previews.compat.editorjs import EditorjsView
from previews.compat.iframely import IframelyOembedView, IframelyView
from previews.compat.microlink import MicrolinkView
from previews.compat.oembed import OembedView
from previews.compat.summaly import SummalyView
from previews.compat.synapse import SynapseView

ROUTES = (
    ("oembed", OembedView, "oembed"),
    ("compat/microlink", MicrolinkView, "microlink"),
    ("compat/iframely/iframely", IframelyView, "iframely"),
    ("compat/iframely/oembed", IframelyOembedView, "iframely-oembed"),
    ("compat/summaly", SummalyView, "summaly"),
    ("compat/editorjs", EditorjsView, "editorjs"),
    ("compat/synapse", SynapseView, "synapse"),
)

urlpatterns = [path(route, view.as_view(), name=name) for route, view, name in ROUTES] + [
    path(f"k/<str:key>/{route}", view.as_view(authentication_classes=[KeyInPath]), name=f"k-{name}")
    for route, view, name in ROUTES
]
