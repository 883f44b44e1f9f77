"""The manual's links lead somewhere, and its pages keep up with the code."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from docs.reference import pages
from tests.docs.pages import PAGES, ROOT, commands_in, every_page, tokens_of

pytestmark = pytest.mark.smoke

INDEX = ROOT / "docs/README.md"
WORDS_A_MINUTE = 220


def links_of(page):
    """Each relative link's file and anchor."""
    for token in tokens_of(page):
        if token.type in ("link_open", "image"):
            url = urlsplit(token.attrs.get("href") or token.attrs["src"])
            if not url.scheme:
                file = (page.parent / unquote(url.path)).resolve() if url.path else page
                yield file, unquote(url.fragment)


def anchors_of(page):
    """As GitHub makes them."""
    return {
        re.sub(r"[^\w -]", "", heading.content.lower()).replace(" ", "-")
        for opening, heading in pairwise(tokens_of(page))
        if opening.type == "heading_open"
    }


@every_page
def test_each_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_index_leads_to_every_page():
    manual = {page for page in PAGES if page.is_relative_to(INDEX.parent)} - {INDEX}
    assert manual - {file for file, _ in links_of(INDEX)} == set()


def test_the_guides_take_at_most_25_minutes_to_read():
    listing = INDEX.read_text(encoding="utf-8").split("## Guides")[1].split("\n## ")[0]
    guides = [INDEX.parent / name for name in re.findall(r"\]\((.+?\.md)\)", listing)]
    words = sum(len(guide.read_text(encoding="utf-8").split()) for guide in guides)
    assert 0 < words <= 25 * WORDS_A_MINUTE


def test_pages_that_the_source_points_to_exist():
    files = [*ROOT.glob("[!.]*/**/*.py"), *ROOT.glob("deploy/*"), *ROOT.glob("*.yml")]
    pointer = re.compile(r"(?<=[Ss]ee )docs/[\w/-]+\.md|docs/[\w/-]+\.md(?= gives)")
    named = {page for file in files for page in pointer.findall(file.read_text(encoding="utf-8"))}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_generated_pages_are_current():
    for path, text in pages().items():
        assert path.read_text(encoding="utf-8") == text, "run `python -m docs.reference`"


def test_the_measurements_name_each_benchmark_and_no_other():
    text = (ROOT / "docs/measurements.md").read_text(encoding="utf-8")
    runnable = {f.stem for f in ROOT.glob("benchmarks/*.py") if b"__main__" in f.read_bytes()}
    run_by_others = {"busy", "history_probe", "stand_ins"}
    assert set(re.findall(r"python -m benchmarks\.(\w+)", text)) == runnable - run_by_others


def test_both_readmes_give_the_same_commands_links_and_figures():
    def facts_of(page):
        links = [link for link in links_of(page) if link[0].parent != ROOT]
        figures = re.findall(r"\d[\d.,]*\d", page.read_text(encoding="utf-8"))
        return list(commands_in(tokens_of(page))), links, sorted(figures)

    assert facts_of(ROOT / "README.zh-CN.md") == facts_of(ROOT / "README.md")


def test_the_readme_repeats_only_figures_that_the_measurements_give():
    def figures_in(text):
        return set(re.findall(r"\d[\d,]*\d%?(?: of \d+)?", text))

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    claimed = figures_in(readme.split("## What you can rely on")[1].split("\n## ")[0])
    measured = figures_in((ROOT / "docs/measurements.md").read_text(encoding="utf-8"))
    assert claimed
    assert claimed - measured == set()
