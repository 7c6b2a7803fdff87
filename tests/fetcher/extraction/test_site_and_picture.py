import pytest

from fetcher.extraction import read_page
from fetcher.sites import Site

BAKERY = "https://www.mill-lane.example/loaves"


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Rye loaves – Mill Lane", "Mill Lane"),
        ("MillLane | Rye loaves", "MillLane"),
        ("Rye loaves | Baking with Mill Lane", "Mill Lane"),
        ("Rye loaves - a walk down mill lane", None),
        ("Rye loaves - Recipes", None),
        ("Mill Lane is closed", None),
    ],
)
def test_the_title_may_spell_out_the_hosts_name(read, title, name):
    assert read(f"<title>{title}</title>", BAKERY).page.site_name == name


def test_the_table_of_sites_beats_the_name_in_the_title():
    page = read_page(b"<title>Rye - MILL LANE</title>", BAKERY, site=Site(name="Mill Lane")).page
    assert page.site_name == "Mill Lane"


@pytest.mark.parametrize(("kind", "picture"), [("Recipe", "rye.jpg"), ("Person", "oven.jpg")])
def test_microdata_names_the_picture_of_a_work_but_not_of_a_person(read, kind, picture):
    item = f"<p itemscope itemtype=https://schema.org/{kind}><img itemprop=image src=rye.jpg>"
    assert read(f"<img src=oven.jpg>{item}").page.images[0].url.endswith(picture)


@pytest.mark.parametrize("name", ["photoFallback.jpg", "no-image.png"])
def test_a_stand_in_for_a_missing_picture_is_skipped(read, name):
    images = read(f"<img src={name}><img src=rye.jpg>").page.images
    assert [image.url for image in images] == ["https://valley.example/news/rye.jpg"]
