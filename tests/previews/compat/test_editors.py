"""The real Editor.js link tool and CKEditor 4, in a browser, on a page of another origin."""

import mimetypes

import pytest
from playwright.sync_api import expect

from tests.support.asking import token_of
from tests.support.processes import ROOT
from tests.support.sites import image, page

MODULES = ROOT / "tests/clients/node_modules"
TITLE = "Mill <img src=x onerror=alert(1)>"


def module_file(request):
    path = MODULES / request.path.partition("?")[0].lstrip("/")
    if not path.is_file():
        return {"status": 404}
    return {"headers": {"Content-Type": mimetypes.guess_type(path)[0]}, "body": path.read_bytes()}


@pytest.fixture
def open_editor(embedded_stack, browser_page, site, make_site):
    """Opens a page with these scripts, and returns a token for it."""
    site.routes |= {"/": page(TITLE, "/a", description="It turns"), "/a": image()}

    def open_with(*scripts):
        tags = "".join(f'<script src="/{script}"></script>' for script in scripts)
        editor = page(head=tags, body='<div id="editor"></div>')
        browser_page.goto(make_site({"/": editor, "*": module_file}).url())
        return token_of(embedded_stack)

    return open_with


def test_editorjs_draws_and_saves_a_link(embedded_stack, browser_page, site, open_editor):
    token = open_editor(
        "@editorjs/editorjs/dist/editorjs.umd.js", "@editorjs/link/dist/link.umd.js"
    )
    config = {
        "endpoint": f"{embedded_stack.base}/compat/editorjs",
        "headers": {"Authorization": f"Bearer {token}"},
    }
    browser_page.evaluate(
        """config => (window.editor = new EditorJS({
            holder: "editor",
            tools: {link: {class: LinkTool, config}},
            data: {blocks: [{type: "link", data: {}}]},
        })).isReady""",
        config,
    )
    field = browser_page.locator(".link-tool__input")
    field.fill(site.url("/missing"))
    field.press("Enter")
    expect(browser_page.locator(".cdx-notify--error")).to_be_visible(timeout=30_000)
    field.fill(site.url())
    field.press("Enter")
    expect(browser_page.locator(".link-tool__title")).to_have_text(TITLE, timeout=30_000)
    [block] = browser_page.evaluate("editor.save()")["blocks"]
    picture = {"url": embedded_stack.card(site.url())["image"]["url"]}
    meta = {"title": TITLE, "description": "It turns", "site_name": "", "image": picture}
    assert block["data"] == {"link": site.url(), "meta": meta}


def test_ckeditor_embeds_a_card_by_jsonp(embedded_stack, browser_page, site, open_editor):
    token = open_editor("ckeditor4/ckeditor.js")
    route = f"{embedded_stack.base}/compat/iframely/oembed"
    config = {
        "extraPlugins": "embed",
        "embed_provider": f"{route}?url={{url}}&callback={{callback}}&api_key={token}",
        "versionCheck": False,
    }
    browser_page.evaluate("config => { CKEDITOR.replace('editor', config) }", config)
    browser_page.locator(".cke_button__embed").click()
    field = browser_page.locator(".cke_dialog input[type=text]")
    field.fill(site.url())
    browser_page.locator(".cke_dialog_ui_button_ok").click()
    title = browser_page.frame_locator(".cke_wysiwyg_frame").locator(".linkcard__title")
    expect(title).to_have_text(TITLE, timeout=30_000)
    expect(title).to_have_css("font-weight", "650")
    saved = browser_page.evaluate("CKEDITOR.instances.editor.getData()")
    assert f'data-oembed-url="{site.url()}"' in saved
    assert "card.css" in saved
