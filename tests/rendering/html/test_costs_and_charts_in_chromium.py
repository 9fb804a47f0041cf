import shlex
from itertools import combinations

import pytest

import earmark
from tests.support.browser import leave_and_come_back, opened
from tests.support.commands import earmark_command
from tests.support.made_runs import Made, made_run
from tests.support.tones import write_manifest

pytestmark = pytest.mark.slow

CHEAP = "cheap-" + "and-cheerful-" * 5
BOXES = "(all) => all.map((each) => ({ text: each.textContent, ...each.getBoundingClientRect().toJSON() }))"
PAINT = "(all, name) => all.map((each) => getComputedStyle(each)[name])"


@pytest.fixture(scope="module")
def priced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("priced") / "run"
    systems = {
        "own": Made([8] * 9, speed=5),
        CHEAP: Made([6] * 9, "x:a", 20),
        "dear": Made([4] * 9, "x:b", 30),
    }
    made_run(systems, output=folder, prices=["x:a=0.003", "x:b=0.006"], plot=True)
    return folder


def assume(page, **values):
    for name, value in values.items():
        page.fill(f"#assumptions [name={name}]", str(value))


def test_the_only_break_even_is_that_of_earmark_cost_for_the_inputs(browser, tmp_path):
    run, manifest = tmp_path / "run", write_manifest(tmp_path, ["ant bee"])
    earmark.run(manifest, ["own=tones:a", "api=tones:b"], output=run, prices=["api=0.006"], plot=False)
    with opened(browser, run) as page:
        for price, share, fixed, reserved in [
            (1, 100, 0, 0),
            (1.1, 57, 333, 0),
            (9, 50, 0, 1),
            (2.5, 83, 900, 1),
        ]:
            assume(page, gpuPrice=price, utilisation=share, fixed=fixed)
            page.select_option("#assumptions [name=reserved]", index=reserved)
            (expected,) = earmark.cost(
                run, gpu_price=price, utilisation=share / 100, fixed_monthly=fixed, reserved=bool(reserved)
            ).break_even
            shown = [
                page.locator("[data-hours]").get_attribute(f"data-{name}") for name in ("hours", "for-good")
            ]
            hours = [None if each == "never" else float(each) for each in shown]
            assert hours == [expected.hours, expected.cheaper_for_good]

        # Past the break-even, a second machine makes the service cheaper again.
        assume(page, hours=19_000)
        assert page.locator("#monthly .figure span").all_text_contents() == ["$6,840.00", "$8,200.00"]
        row = page.inner_text("#break-even tbody")
        assert all(
            part in row for part in ("from 17,708.3 hours", "For good from 43,055.6", "$1,360.00\ndearer")
        )
        assert page.inner_text("[data-name=cost]").count("from 17,708.3") == 1
        assert "self-hosting is cheaper" not in page.inner_text("[data-name=cost]")
    assert "When self-hosting is cheaper" in (run / "report.md").read_text("utf-8")


def costs_outside_the_panel(page):
    return page.locator("#cheapest, [data-cost-of], [data-name=summary] th").all_inner_texts()


def costs_in_the_chart(page):
    """Reads each marker's place against the axis, as a reader does."""
    chart = page.locator("[data-name=accuracy-cost]")
    middles = [
        {
            box["text"].partition(":")[0]: box["x"] + box["width"] / 2
            for box in chart.locator(parts).evaluate_all(BOXES)
        }
        for parts in ("[data-tick]", "polygon:has(title)")
    ]
    (_, zero), (label, place), *_ = middles[0].items()
    assert max(middles[1].values()) < chart.bounding_box()["x"] + chart.bounding_box()["width"]
    return {
        name: float(label.strip("$").replace(",", "")) * (x - zero) / (place - zero)
        for name, x in middles[1].items()
    }


def test_every_cost_on_the_page_follows_the_inputs_and_the_pages_command_decides_again(browser, tmp_path):
    systems = {
        "own": Made([8] * 9, speed=5),
        "cheap": Made([6] * 9, "x:a", 20),
        "dear": Made([4] * 9, "x:b", 30),
    }
    settings = {"prices": ["x:a=0.003", "x:b=0.006"], "machine_price": 0.5, "hours_per_month": 500}
    made_run(systems, output=tmp_path / "run", plot=True, **settings)
    with opened(browser, tmp_path / "run") as page:
        before = page.inner_text("main")
        assert "At 500 hours a month" in page.inner_text(".verdict") and "own" in page.inner_text("#cheapest")
        assume(page, hours=7000, machinePrice=2, utilisation=80, fixed=150)
        expected = {"own": 3650, "cheap": 1260, "dear": 2520}
        assert costs_in_the_chart(page) == pytest.approx(expected, rel=0.01)
        shown, text = costs_outside_the_panel(page), page.inner_text("main")
        assert not [each for each in ("500 hours", "$50.00", "$90.00", "$180.00", "$0.1000") if each in text]
        command = shlex.split(page.inner_text("#cost-command"))
        page.click("#cost-reset")
        assert page.inner_text("main") == before
    earmark_command(*command[1:])
    with opened(browser, tmp_path / "run", java_script_enabled=False) as page:
        assert costs_outside_the_panel(page) == shown
    assert "Cheapest\ncheap\n$1,260.00§ for 7,000 hours a month" in shown


def test_after_back_the_inputs_are_those_that_apply(browser, priced):
    with opened(browser, priced) as page:
        assume(page, hours=777)
        leave_and_come_back(page)
        assert f"for {page.input_value('[name=hours]')} hours" in page.inner_text("#monthly")


@pytest.mark.parametrize("width", [360, 1280])
def test_no_figure_prints_over_a_name_or_leaves_the_screen(browser, priced, width):
    with opened(browser, priced, viewport={"width": width, "height": 700}) as page:
        assume(page, hours=47_756.5)
        boxes = page.eval_on_selector_all("figure text, #cost-results :is(bdi, .figure span)", BOXES)
    assert "$17,192.34" in [box["text"] for box in boxes]
    assert not [box["text"] for box in boxes if box["left"] < 0 or box["right"] > width]
    assert not [
        (a["text"], b["text"])
        for a, b in combinations(boxes, 2)
        if min(a["right"], b["right"]) > max(a["left"], b["left"])
        and min(a["bottom"], b["bottom"]) > max(a["top"], b["top"]) + 2
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_system_has_one_colour_which_means_nothing_else(browser, priced, scheme):
    with opened(browser, priced, color_scheme=scheme) as page:
        markers = page.locator("polygon:has(title)").filter(has_text="dear: ").evaluate_all(PAINT, "fill")
        bars = page.locator(
            "figure:has-text('Speed') text:text-is('dear') + text + rect + rect"
        ).evaluate_all(PAINT, "fill")
        amounts = page.locator("#monthly tr:has-text('dear') .amount").evaluate_all(PAINT, "backgroundColor")
        assert markers and bars and amounts and len({*markers, *bars, *amounts}) == 1
        systems = set(page.locator("polygon:has(title)").evaluate_all(PAINT, "fill"))
        texts = set(page.locator("main :not(svg *)").evaluate_all(PAINT, "color"))
        assert len(systems) == 3 and not systems & texts
        assert len(set(page.locator(".key :is(.sub, .del, .ins)").evaluate_all(PAINT, "color"))) == 1
        prices = page.locator("td :is(.list-price, .your-price, .assumed):not(.best)").evaluate_all(
            PAINT, "color"
        )
        assert set(prices) == set(page.locator("body").evaluate_all(PAINT, "color"))


def test_the_pages_charts_need_no_script_and_each_has_its_image_file(browser, priced):
    with opened(browser, priced, java_script_enabled=False) as page:
        titles = page.locator("figure:has(rect, polygon) figcaption").all_text_contents()
    markdown = (priced / "report.md").read_text("utf-8")
    assert len(titles) >= 4 and all(f"![{title}](charts/" in markdown for title in titles)
    assert len(list(priced.glob("charts/*.png"))) == markdown.count("](charts/")
