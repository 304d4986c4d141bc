import json
import re
import runpy
from pathlib import Path

from evoscope.engine import Run

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [*DOCS.glob("*.md"), DOCS.parent / "README.md"]


def test_the_catalogue_page_is_up_to_date():
    written = runpy.run_path(str(DOCS / "reference.py"))["page"]()
    assert (DOCS / "catalogue.md").read_text(encoding="utf-8") == written, "run `make reference`"


def test_the_examples_run():
    blocks = [
        block
        for page in PAGES
        for block in re.findall(r"```(json|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    assert {language for language, _ in blocks} == {"json", "python"}
    for language, code in blocks:
        if language == "json":
            assert Run(json.loads(code)).advance().stopped
        else:
            exec(code, {})


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\((?!http)([^)\s]+)\)", page.read_text("utf-8"))
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
