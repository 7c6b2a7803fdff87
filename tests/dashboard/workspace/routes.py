"""Every route outside the admin, and who may use it. `test_isolation.py` walks this table.

A key is a route's name, or its pattern if it has none. The value lists its requests:

- `Page(role, method, data)`: a page of an account in the workspace, and the least role it takes.
- `Api(method, data)`: an API route. List each of its methods.
- `NoAccount(why)`: any other route, with the reason why it shows no account's data.

A path's parameters are filled from `Furnished.ids` by name. `ids={"id": "webhook_id"}` picks
another name. In `data`, "{link_id}" and the like are filled too.
"""

from typing import NamedTuple

from tests.dashboard.workspace.support import TARGET


class Page(NamedTuple):
    role: str
    method: str = "GET"
    data: dict = {}
    ids: dict = {}
    is_audited: bool = True  # Only asked of a POST.


class Api(NamedTuple):
    method: str = "GET"
    data: dict | list = {}
    ids: dict = {}


class NoAccount(NamedTuple):
    why: str


VIEWER, EDITOR, OWNER = "viewer", "editor", "owner"
WEBHOOK = {"id": "webhook_id"}
HOOK = {"url": "https://hooks.example/in", "types": ["link.created"]}
CARDS = [Api("GET", {"url": TARGET})]
DROP_INS = "oembed microlink iframely iframely-oembed summaly editorjs synapse".split()
OWN_SIGN_IN = [NoAccount("It is about the visitor's own sign-in.")]
BY_TOKEN = [NoAccount("The token in its path is the permission.")]
STAFF = [NoAccount("It is for staff.")]
PUBLIC = [NoAccount("It is public.")]

WORKSPACE = {
    "links": [Page(VIEWER), Page(VIEWER, data={"made": "{link_id}", "q": "{code}"})],
    "shorten": [Page(EDITOR, "POST", {"url": TARGET})],
    "bulk": [
        Page(EDITOR, "POST", {"link": "{link_id}", "action": "disable"}),
        Page(EDITOR, "POST", {"link": "{link_id}", "action": "delete"}, is_audited=False),
        Page(EDITOR, "POST", {"link": "{link_id}", "action": "delete", "confirmed": "yes"}),
    ],
    "new-link": [Page(EDITOR), Page(EDITOR, "POST", {"url": TARGET})],
    "link": [Page(VIEWER)],
    "edit-link": [Page(EDITOR), Page(EDITOR, "POST", {"url": TARGET})],
    "card": [Page(VIEWER)],
    "qr-svg": [Page(VIEWER)],
    "qr-png": [Page(VIEWER)],
    "link-csv": [Page(VIEWER)],
    "usage": [Page(VIEWER)],
    "usage-csv": [Page(VIEWER)],
    "analytics": [Page(VIEWER)],
    "analytics-csv": [Page(VIEWER)],
    "import": [Page(EDITOR), Page(EDITOR, "POST", {"file": b"code,url"}, is_audited=False)],
    "import-job": [
        Page(EDITOR),
        Page(EDITOR, "POST", {"action": "confirm"}),
        Page(EDITOR, "POST", {"action": "discard"}, is_audited=False),
    ],
    "bad-rows": [Page(EDITOR)],
    "export": [Page(EDITOR)],
    "members": [Page(VIEWER)],
    "leave": [Page(VIEWER, "POST")],
    "change-role": [Page(OWNER, "POST", {"role": "owner", "seen": "viewer"})],
    "remove-member": [Page(OWNER, "POST")],
    "reset-link": [Page(OWNER, "POST")],
    "invite": [Page(OWNER, "POST", {"role": "owner"})],
    "withdraw": [Page(OWNER, "POST")],
    "keys": [Page(OWNER), Page(OWNER, "POST", {"scopes": "links"})],
    "revoke-key": [Page(OWNER, "POST")],
    "webhooks": [Page(OWNER), Page(OWNER, "POST", HOOK)],
    "webhook": [
        Page(OWNER),
        *(Page(OWNER, "POST", {"action": action}) for action in ("off", "resend", "delete")),
    ],
    "hosts": [Page(VIEWER)],
    **dict.fromkeys("home sign-in second-factor sign-out forgotten".split(), OWN_SIGN_IN),
    **dict.fromkeys("profile two-factor".split(), OWN_SIGN_IN),
    **dict.fromkeys("join reset".split(), BY_TOKEN),
}

ROUTES = {
    **{f"workspace:{name}": requests for name, requests in WORKSPACE.items()},
    # Cards
    "preview": CARDS,
    "refresh": [Api("POST", {"url": TARGET})],
    "previews": [Api("POST", {"urls": [TARGET]})],
    "tokens": [Api("POST", {"end_user": "ada"})],
    **dict.fromkeys(DROP_INS, CARDS),
    **{f"k-{name}": CARDS for name in DROP_INS},
    "image": PUBLIC,
    # Events
    "events": [Api("GET", {"since": "0"})],
    "webhooks": [Api(), Api("POST", HOOK)],
    "webhook": [
        Api(ids=WEBHOOK),
        Api("PATCH", {"enabled": False}, WEBHOOK),
        Api("DELETE", ids=WEBHOOK),
    ],
    "webhook-resend": [Api("POST", ids=WEBHOOK)],
    "deliveries": [Api(ids=WEBHOOK)],
    "delivery-resend": [Api("POST", ids=WEBHOOK)],
    # Moderation
    "takedowns": [Api(), Api("POST", {"url": TARGET})],
    "takedowns-bulk": [Api("POST", [{"url": TARGET}])],
    "account-usage": [Api()],
    "takedown": [Api("DELETE", ids={"id": "takedown_id"})],
    "reports": [Api("POST", {"url": TARGET})],
    # Short links
    "links": [Api(), Api("GET", {"q": "{code}"}), Api("POST", {"url": TARGET})],
    "links-bulk": [Api("POST", [{"url": TARGET}])],
    "link": [Api(), Api("PATCH", {"url": TARGET}), Api("DELETE")],
    "link-stats": [Api()],
    "link-qr": [Api()],
    "link-qr-png": [Api()],
    "stats": [Api()],
    "visit": PUBLIC,
    r"^S/(?P<path>[\s\S]*)\Z": PUBLIC,
    # Other pages
    "login": OWN_SIGN_IN,
    "sign-in": OWN_SIGN_IN,
    "playground": STAFF,
    "playground-ask": STAFF,
    "playground-shorten": STAFF,
    "bot": PUBLIC,
    "bot-keys": PUBLIC,
    "api-docs": PUBLIC,
    "api-schema": PUBLIC,
    "readyz": PUBLIC,
}
