import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memory.text import KINDS, CardText, default_title
from tests.selection import examples
from transfer.card_files import card_file_parse, card_file_render, front_matter_split

TRICKY = [
    "---",
    "\n",
    "\r",
    "no",
    "1.10",
    ": ",
    " #",
    '"',
    "\\",
    "\ufeff",
    "\x85",
    "审核",
    ",",
    "*a",
]
words = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), max_size=6).map("".join)
filled = words.map(str.strip).filter(bool)
lists = st.lists(filled, max_size=3).map(tuple)


@examples(300)
@given(st.none() | filled, filled, st.sampled_from(KINDS), lists, lists, st.booleans())
def test_a_rendered_card_parses_back_whole(title, body, kind, tags, files, flag):
    text = CardText(title or default_title(body), body, kind, tags, files)
    page = card_file_render(text, card_id="c4k7m2q", is_global=flag, core=not flag)
    found = card_file_parse(page, name="other.md")
    assert CardText(found.title or default_title(body), *found[1:3], **found.values) == text
    assert found[4:] == ("c4k7m2q", flag, not flag, None, {})
    assert yaml.safe_load(page.split("\n---\n")[0]).get("tags", []) == list(tags)


@given(
    st.lists(st.sampled_from([*TRICKY, "---\n", "tags", "title", "[", "]", "{", "- ", "\udc80"]))
)
def test_any_text_parses_and_its_body_is_on_the_line_named(parts):
    text = "---\n" + "".join(parts)
    _, body, line = front_matter_split(text)
    assert body in ("", "\n".join(text.split("\n")[line - 1 :]))
    assert card_file_parse(text, name="a.md").body == body.strip()


def test_values_stay_as_they_were_typed():
    page = (
        "\ufeff---\r\ntitle: no\r\ntags: [1.10, 010]\r\nat: 2020-01-01\r\n---\r\n\r\na\r\n---\r\nb"
    )
    fields = {"title": "no", "tags": ["1.10", "010"], "at": "2020-01-01"}
    assert front_matter_split(page) == (fields, "a\n---\nb", 7)


@pytest.mark.parametrize(
    "text",
    ["---\nProse.\n---\nMore", "---\n\nNote: a\n\n---\nb", "---\n# Head\n---\nb", "---\na: b\n"],
)
def test_a_leading_rule_is_not_front_matter(text):
    assert front_matter_split(text) == ({}, text, 1)


@pytest.mark.parametrize("first", ["formatVersion: 1", "globs: *.ts"])
def test_front_matter_that_is_not_yaml_is_read_by_line(first):
    page = f'---\n{first}\ntitle: "C:\\new \\"x\\""\ntags: [a, "b:c, d"]\n---\nBody'
    found = card_file_parse(page, name="a.md")
    assert (found.title, found.body) == ('C:\\new "x"', "Body")
    assert found.values == {"tags": ("a", "b:c, d")}


def test_yaml_bombs_are_not_expanded():
    laughs = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(30))
    for block in (f"a0: &a0 x\n{laughs}", f"tags: {'[' * 100_000}\n"):
        found = card_file_parse(f"---\n{block}---\nBody", name="a.md")
        assert found.body == "Body"
        assert len(repr(found)) < 2 * len(block)


def test_a_plain_note_is_titled_by_its_name():
    assert card_file_parse("Body", name="Test port.MD").title == "Test port"


@pytest.mark.parametrize("null", ["null", "~", "NULL"])
@pytest.mark.parametrize("other", ["", "note: not: yaml\n"])
def test_a_null_in_front_matter_is_no_value_unless_it_is_quoted(null, other):
    names = ("title", "tags", "paths", "commands", "errors", "until", "context", "guard")
    fields = "".join(f"{name}: {null}\n" for name in names)
    card = card_file_parse(f"---\n{other}{fields}---\nWords", name="a.md")
    assert (card.title, card.values) == ("a", {})
    assert card_file_parse(f'---\n{other}title: "{null}"\n---\nWords', name="a.md").title == null
