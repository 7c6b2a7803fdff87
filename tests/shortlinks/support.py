"""Short ways to make and open links, with the `api` fixture or a stack."""

BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/141.0.0.0 Safari/537.36"
)
CRAWLER = "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)"
TARGET = "https://example.org/mill"
LINKS = "/api/v1/links"


def make(client, url=TARGET, **fields):
    response = client.post(LINKS, {"url": url} | fields)
    assert response.status_code == 201, response.content
    return response.json()


def visit(client, path, headers=None, **options):
    return client.get(path, headers={"User-Agent": BROWSER} | (headers or {}), **options)
