from fetcher.failures import Failure
from tests.support.markup import meta

POST = "https://www.reddit.com/r/otters/comments/a1/"
SLOGAN = "<title>Reddit - The heart of the internet</title>"


def test_a_page_with_only_placeholders_is_a_shell_whatever_its_headings_say(read):
    reading = read(f"{SLOGAN}<h1>Popular today</h1>", POST)
    assert (reading.failure, reading.is_shell) == (Failure.NO_METADATA, True)


def test_a_selected_title_shows_that_the_page_was_served(read):
    reading = read(f'{SLOGAN}<shreddit-post post-title="Otters at dusk" author="odile">', POST)
    page = reading.page
    assert (reading.failure, page.title, page.author) == (None, "Otters at dusk", "odile")


def test_a_placeholder_gives_way_to_the_next_tag_and_stays_in_the_raw_layers(read):
    page = read(meta("og:title", "Reddit") + "<title>Otters at dusk</title>", POST).page
    assert (page.title, page.layers["open_graph"]["og:title"]) == ("Otters at dusk", ["Reddit"])


def test_a_home_page_keeps_its_slogan(read):
    reading = read(SLOGAN, "https://www.reddit.com/")
    assert (reading.failure, reading.page.title) == (None, "Reddit - The heart of the internet")
