"""The Chinese catalogue, and the pages that use it."""

import gettext
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from django.conf import settings

from memory.fields import FlagField
from memory.text import FIELDS, KINDS
from review import labels
from tests.helpers import FAKE_KEY, approved

CATALOGUE = "locale/zh_Hans/LC_MESSAGES/django"
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9"}


def messages(root):
    with (root / f"{CATALOGUE}.mo").open("rb") as compiled:
        return {
            key: text for key, text in gettext.GNUTranslations(compiled)._catalog.items() if key
        }


def fixed_parts(text):
    """Placeholders, tags and commands, which a translation must carry over."""
    return Counter(re.findall(r"%(?:\(\w+\))?[sd%]|<[^>]+>|`[^`]+`", text))


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_every_marked_string_is_translated_and_compiled(tmp_path):
    copy = tmp_path / "source"
    skipped = shutil.ignore_patterns(".*", "__pycache__", "*.mo", "node_modules", "tests")
    shutil.copytree(settings.ROOT, copy, ignore=skipped)
    subprocess.run([sys.executable, copy / "locale/refresh.py"], check=True)
    entries = (copy / f"{CATALOGUE}.po").read_text("utf-8").strip().split("\n\n")[1:]
    unfinished = [entry for entry in entries if entry.endswith(' ""') or "#, fuzzy" in entry]
    assert unfinished == [], "see docs/translating.md"
    assert messages(copy) == messages(settings.ROOT), "run `python locale/refresh.py`"


def test_translations_keep_placeholders_tags_and_commands():
    for key, chinese in messages(settings.ROOT).items():
        english = key[0] if isinstance(key, tuple) else key
        assert fixed_parts(chinese) == fixed_parts(english), english


def test_every_kind_has_a_label():
    assert tuple(labels.KINDS) == KINDS


def test_pages_follow_the_browser(web):
    approved("Use uv.")
    assert "全部处理完毕" in web.get("/review/", headers=CHINESE).text
    assert "All clear" in web.get("/review/").text


def test_a_label_is_translated_and_its_stored_value_is_not(web):
    approved("Use uv.")
    page = web.get("/audit/?action=approve", headers=CHINESE).text
    assert '<span class="badge success">批准</span>' in page
    assert '<option value="approve" label="批准">' in page


def test_a_wrong_password_is_refused_in_chinese(reviewer, client):
    guess = {"username": reviewer.name, "password": "not this one"}
    assert "密码错误。" in client.post("/signin/", guess, headers=CHINESE).text


@pytest.mark.parametrize(
    ("fields", "chinese"),
    [
        ({"body": f"The key is {FAKE_KEY}"}, "正文中似乎含有密钥"),
        ({"title": "x" * 5000}, "标题有 5,000 个字符"),
        ({"until": "soon"}, "这不是日期"),
        ({"paths": "../up"}, "有路径"),
        ({"guard": "on"}, "守卫需要"),
    ],
)
def test_what_is_wrong_with_a_card_is_said_in_chinese(web, fields, chinese):
    form = {"body": "Use uv.", "project": "global"} | fields
    assert chinese in web.post("/cards/new/", form, headers=CHINESE).text
    assert chinese not in web.post("/cards/new/", form).text


def test_a_refused_verdict_and_search_are_explained_in_chinese(web):
    card = approved("Use uv.")
    assert "不在回收站中" in web.post(f"/cards/{card}/restore/", {"seen": 1}, headers=CHINESE).text
    assert "查询超过了" in web.get("/history/", {"q": "word " * 900}, headers=CHINESE).text


def test_every_field_has_a_name_for_refusals():
    nouns = {field.noun for field in FIELDS.values() if not isinstance(field, FlagField)}
    assert nouns <= set(map(str, labels.REFUSAL_WORDS))
