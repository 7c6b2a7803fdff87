"""summaly's answer, which Misskey and its forks ask a "summary proxy" for."""

from typing import Any, Literal

from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiExample, extend_schema
from msgspec import Struct, to_builtins
from rest_framework.request import Request

from backends.web.struct_serializers import serializer_for
from moderation.accounts.keyed_view import validated
from previews.api.parameters import LanguageOption, WaitField
from previews.api.responses import END_USER, LINK
from previews.card_data import CardData
from previews.compat.base import ERRORS, DropInQuery, DropInView
from previews.render import snippet

PLAYER_MAY = ["autoplay", "encrypted-media", "fullscreen", "picture-in-picture"]


class SummalyQuery(LanguageOption, DropInQuery):
    wait = WaitField(default=4.5)  # Misskey gives up after five seconds.


class SummalyPlayer(Struct):
    url: str | None = None
    width: int | None = None
    height: int | None = None
    allow: list[str] = []


class Summaly(Struct, rename="camel"):
    url: str
    title: str | None
    description: str | None
    icon: str | None
    thumbnail: str | None
    thumbnail_style: Literal["summary", "summary_large_image"]
    sitename: str
    player: SummalyPlayer
    sensitive: bool
    activity_pub: str | None = None
    fediverse_creator: str | None = None


def summary_of(card: CardData, address: str) -> Summaly:
    url, embed = card.final_url or card.url, card.embed
    player = embed and SummalyPlayer(embed.url, embed.width, embed.height, PLAYER_MAY)
    return Summaly(
        url=url,
        title=card.title,
        description=card.description,
        icon=card.icon.url if card.icon else None,
        thumbnail=card.image.url if card.image else None,
        thumbnail_style="summary_large_image" if snippet.fits_banner(card) else "summary",
        sitename=card.site_name or snippet.host_of(url),
        player=player or SummalyPlayer(),  # Misskey reads `player.url` without a check.
        sensitive=card.sensitive,
    )


_EXAMPLE = summary_of(CardData(url=LINK, status="ready", title="The old mill turns again"), LINK)


class SummalyView(DropInView):
    @extend_schema(
        operation_id="summaly",
        summary="Answer as summaly does",
        tags=["drop-in"],
        parameters=[SummalyQuery, END_USER],
        responses={200: serializer_for(Summaly), **ERRORS},
        examples=[OpenApiExample("A page", to_builtins(_EXAMPLE))],
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """For Misskey: give it this route as its summary proxy."""
        return self.respond_as(validated(SummalyQuery(data=request.query_params)), summary_of)
