from dataclasses import replace

import pytest

from benchmarks import capacity, tables
from benchmarks.planning import needs
from benchmarks.planning.inputs import Inputs

DESIGN = Inputs()


def row(facts=None, **cpu_us_by_role):
    return {
        "figures": [],
        "costs": {"Linkcard": {"cpu_us_by_role": cpu_us_by_role}},
        "facts": facts,
    }


LINK_SIZES = {
    "answer_bytes": 200,
    "cache_bytes_per_link": 250,
    "shortlink_row_bytes": 300,
    "total_row_bytes": 100,
    "tally_row_bytes": 120,
}
TABLES = {
    "card_row_bytes": 700,
    "naming_row_bytes": 300,
    "image_row_bytes": 500,
    "packed_bytes": 500,
}
PEAKS = {"web": 100, "fetch": 200, "decoders": 300, "store": 80, "beat": 70}
MEASURED = needs.Measured(
    {
        "cached": row({"cache_bytes_per_card": 1000, "answer_bytes": 1250}),
        "paced": row(web=100),
        "page": row({"page_bytes": 100_000}, web=1000, fetch=2000),
        "guarded": row({"proxy_megabytes": 50}, web=1500, fetch=5000, proxy=1000),
        "guarded-new": row(web=1500, fetch=9000, proxy=3000),
        "stored-paced": row(web=200, redis=50),
        "mix": row({"packed_bytes": 1500}),
        "image": row({"photo_bytes": 150_000, "copy_bytes": 50_000}, fetch=4000, decoders=25_000),
        "in-flight": row({"megabytes": PEAKS}),
        "million": row(TABLES),
        "redirect": row(LINK_SIZES),
        "redirect-paced": row(web=100, postgres=25),
        "redirect-hot": row(web=50),
        "shorten": row(web=5000),
    }
)


def test_cores_are_each_kind_of_work_times_its_rate():
    # 1,840 hits, 184 plain and 276 illustrated cards a second, which make 736 downloads.
    # Half of those find a kept connection, and 1,380 images are served.
    assert needs.preview_cores(MEASURED, DESIGN) == pytest.approx(
        {
            "web": 0.184 + 0.184 + 0.276,
            "fetch": 0.368 + 1.104 + 1.104 + 2.576,
            "decoders": 6.9,
            "proxy": 0.368 + 1.104,
            "redis": 0.069,
        }
    )
    assert needs.link_cores(MEASURED, DESIGN) == pytest.approx({"web": 1.4, "postgres": 0.1})


def test_processes_leave_headroom_and_bring_their_decoders():
    counts = {"web": 2, "fetch": 11, "decoders": 33, "proxy": 3, "store": 1, "beat": 1}
    assert needs.processes(MEASURED, DESIGN) == counts
    assert needs.gigabytes(MEASURED, DESIGN)["decoders"] == pytest.approx(33 * 0.05)


def test_slow_sites_need_fetch_workers_for_their_threads():
    assert needs.processes(MEASURED, replace(DESIGN, in_flight=3001))["fetch"] == 16


def test_cards_of_a_kilobyte_give_the_volumes_of_the_design():
    volumes = {what: amount for what, (amount, _) in needs.volumes(MEASURED, DESIGN).items()}
    assert volumes["Cards in Redis"] == pytest.approx(4)
    assert volumes["Cards in PostgreSQL, all that are kept"] == pytest.approx(28)
    assert volumes["The same, if all pages were like those of many sizes"] == pytest.approx(56)
    assert volumes["Images"] == pytest.approx(1.344)
    assert volumes["From sites, at the peak"] == pytest.approx(460 * 0.19 * 8)


def test_the_bill_follows_peaks_for_servers_and_the_mean_for_traffic():
    amounts = {what: amount for what, amount, _ in needs.monthly_costs(MEASURED, DESIGN)}
    assert amounts["Web cores"] == 3 * (3 + 2)
    assert amounts["Sent to visitors, GB"] == pytest.approx(2.592 * 5200)
    assert amounts["Database disk, GB"] == pytest.approx(4 * 2592 / 50 * 24)
    dearer = replace(DESIGN, egress_gb_price=DESIGN.egress_gb_price + 1)
    extra = needs.total_cost(MEASURED, dearer) - needs.total_cost(MEASURED, DESIGN)
    assert extra == pytest.approx(2.592 * 5200)


def test_a_bill_over_the_budget_is_called_that():
    assert "within the budget" in capacity.sections(MEASURED, DESIGN)["bill"]
    assert "over the budget" in capacity.sections(MEASURED, replace(DESIGN, budget=100))["bill"]


def test_a_missed_target_is_called_that():
    met = capacity.sections(MEASURED, DESIGN)
    missed = capacity.sections(MEASURED, replace(DESIGN, most_cores=14, most_card_gb=27))
    for name in ("work", "volumes"):
        assert (met[name][-4:], missed[name][-11:]) == ("met.", "**missed**.")


def test_a_failed_row_is_named():
    with pytest.raises(needs.MissingRow, match="--only paced"):
        needs.Measured({"paced": {"failure": "It timed out."}}).cores("paced", 1)


def test_publishing_replaces_only_what_is_between_the_markers(tmp_path):
    document = tmp_path / "page.md"
    document.write_text("Before\n<!-- bill -->\nOld\n<!-- /bill -->\nAfter\n")
    tables.publish({"bill": r"New \1"}, document)
    assert document.read_text() == "Before\n<!-- bill -->\nNew \\1\n<!-- /bill -->\nAfter\n"
