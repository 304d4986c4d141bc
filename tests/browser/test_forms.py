from playwright.sync_api import expect

from support.browser import press, run_id, wait_for_step
from support.server import eventually


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_the_form_offers_what_fits_and_puts_errors_beside_fields(page, server):
    page.expected_errors += ["422"]
    page.goto("/")
    press(page, "New run")
    choose(page, "Selection", "Linear rank")
    expect(page.get_by_label("Tournament size")).to_be_hidden()
    page.get_by_label("Bias").fill("1.80")
    choose(page, "Problem", "Rastrigin")
    expect(page.get_by_role("combobox", name="Crossover", exact=True)).to_have_value("Simulated binary (SBX)")
    choose(page, "Coding", "Gray")
    expect(page.get_by_role("combobox", name="Mutation", exact=True)).to_have_value("Bit flip")

    page.get_by_label("Elite").fill("100")
    expect(page.locator(".field", has=page.get_by_label("Elite"))).to_contain_text("must be less than the population")
    page.get_by_label("Elite").fill("2")
    expect(page.locator("#form-error")).to_be_empty()
    page.reload()
    expect(page.get_by_label("Elite")).to_have_value("2")
    press(page, "Start")
    spec = server.get(f"/runs/{run_id(page)}")["spec"]
    assert (spec["algorithm"]["selection"], spec["algorithm"]["elite"]) == ({"name": "linear-rank", "bias": 1.8}, 2)
    assert (spec["problem"]["name"], spec["problem"]["coding"]) == ("rastrigin", "gray")


def test_a_simulation_needs_no_problem(page, server):
    page.goto("/new")
    choose(page, "Algorithm", "Boids")
    expect(page.get_by_label("Evaluations")).to_have_count(0)
    page.get_by_label("Neighbours", exact=True).fill("3")
    press(page, "Start")
    wait_for_step(page, "flock", 2)
    assert server.get("/runs")[0]["parameters"]["neighbours"] == 3


def test_the_list_renames_resumes_compares_and_deletes(page, server):
    first, second = (server.create({"algorithm": "boids", "seed": seed})["id"] for seed in (1, 2))
    page.goto("/")
    row, name = page.locator(f"[data-run='{first}']"), "<img src=x onerror=alert(1)>"
    page.on("dialog", lambda dialog: dialog.accept(name))
    row.get_by_role("button", name="Rename").click()
    expect(row.get_by_role("link")).to_have_text(name)
    row.get_by_role("button", name="Resume").click()
    row.get_by_role("button", name="Pause").click()
    expect(row).to_contain_text("paused")
    for box in page.get_by_role("checkbox").all():
        box.check()
    press(page, "Compare")
    expect(page.locator("[data-view=flock][data-step]")).to_have_count(2)
    expect(page.get_by_role("link", name=name)).to_be_visible()
    page.go_back()
    row.get_by_role("button", name="Delete").click()
    eventually(lambda: page.wait_for_timeout(1) or [run["id"] for run in server.get("/runs")] == [second])
