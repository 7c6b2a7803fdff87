from tests.support.staff import sign_in

LONG = "https://tickets.example/" + "0123456789" * 12


def test_long_words_push_no_column_out_of_view(embedded_stack, browser_page, site):
    embedded_stack.post("/api/v1/reports", {"url": site.url(f"/{'a' * 200}"), "reason": LONG})
    embedded_stack.post("/api/v1/takedowns", {"url": site.url(f"/{'b' * 200}"), "note": LONG})
    browser_page.set_viewport_size({"width": 1280, "height": 800})
    sign_in(browser_page, embedded_stack, "layout")
    browser_page.get_by_label("Paste a link").wait_for()
    for table in ("report", "takedown", "auditentry"):
        browser_page.goto(f"{embedded_stack.base}/admin/moderation/{table}/")
        hidden = browser_page.locator(".results").evaluate("it => it.scrollWidth - it.clientWidth")
        assert hidden == 0, table
