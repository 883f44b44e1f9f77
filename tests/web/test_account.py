import re

import pytest
from django.conf import settings
from django.test import Client
from django.utils import timezone

from memvet.public_url import PublicUrl
from review.models import AuditEntry, Reviewer, SignIn
from review.reviewers import FREE_GUESSES, reviewer_add
from review.signin import first_link_create
from tests.helpers import PASSWORD, REVIEWER

CREDENTIALS = {"username": REVIEWER, "password": PASSWORD}


@pytest.fixture(autouse=True)
def quick_passwords(settings):
    settings.PASSWORD_HASHERS = ["tests.helpers.QuickHasher"]


def is_signed_in(client):
    return client.get("/review/").status_code == 200


def recovery_code(answer):
    return re.search(r'id="recovery-code"[^>]*>([^<]+)', answer.text)[1]


@pytest.mark.parametrize("url", ["/welcome/", "/welcome/?token=guess", "/signin/", "/recover/"])
def test_without_the_link_no_page_creates_a_reviewer(store, client, url):
    first_link_create()
    assert "memvet open" in client.post(url, CREDENTIALS).text
    assert not Reviewer.objects.exists()


def test_the_link_works_once(store, client):
    link = f"/welcome/?token={first_link_create()}"
    client.post(link, CREDENTIALS)
    assert is_signed_in(client)
    second = Client()
    second.post(link, {"username": "intruder", "password": PASSWORD})
    assert not is_signed_in(second)
    assert [reviewer.name for reviewer in Reviewer.objects.all()] == [REVIEWER]
    assert first_link_create() is None


def test_the_link_expires(store, client):
    link = f"/welcome/?token={first_link_create()}"
    SignIn.objects.update(expires_at=timezone.now())
    assert client.post(link, CREDENTIALS).status_code == 403


def test_a_hosted_server_says_where_its_link_is(store, client, settings):
    assert b"memvet open" in client.get("/welcome/?token=old").content
    settings.PUBLIC_URL = PublicUrl("http", "localhost", 80)
    page = client.get("/welcome/?token=old").content
    assert (b"memvet open" in page, b"docker compose restart" in page) == (False, True)


def test_a_short_password_does_not_spend_the_link(store, client):
    link = f"/welcome/?token={first_link_create()}"
    assert "A password needs" in client.post(link, CREDENTIALS | {"password": "short"}).text
    assert recovery_code(client.post(link, CREDENTIALS))


def test_guesses_are_throttled(reviewer, client):
    for _ in range(FREE_GUESSES):
        assert "is wrong" in client.post("/signin/", CREDENTIALS | {"password": "guess"}).text
    assert "Too many wrong passwords" in client.post("/signin/", CREDENTIALS).text
    assert not is_signed_in(client)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/cards/?q=uv", "/cards/?q=uv"),
        ("https://evil.example/", "/"),
        ("//evil.example/", "/"),
        ("/\\evil.example/", "/"),
        ("/\t/evil.example/", "/"),
        ("javascript:alert(1)", "/"),
        ("signout", "/"),
    ],
)
def test_sign_in_leads_on_only_within_the_site(reviewer, client, wanted, reached):
    assert client.post("/signin/", CREDENTIALS, query_params={"next": wanted}).url == reached


def test_signing_out_ends_the_token_itself(web):
    token = web.cookies[settings.SIGNIN_COOKIE_NAME].value
    web.post("/signout/")
    web.cookies[settings.SIGNIN_COOKIE_NAME] = token
    assert not is_signed_in(web)


def test_a_sign_in_expires(web):
    SignIn.objects.update(expires_at=timezone.now())
    assert not is_signed_in(web)


def test_the_recovery_code_sets_a_password_once_and_signs_others_out(store, client):
    code = recovery_code(client.post(f"/welcome/?token={first_link_create()}", CREDENTIALS))
    other, fields = Client(), {"username": REVIEWER, "password": "a new password", "code": code}
    assert "code is wrong" in other.post("/recover/", fields | {"code": "0000"}).text
    assert not is_signed_in(other)

    assert recovery_code(other.post("/recover/", fields)) != code
    assert is_signed_in(other)
    assert not is_signed_in(client)
    assert AuditEntry.objects.latest("seq").action == "reviewer_recover"
    assert "already used" in client.post("/recover/", fields).text


@pytest.mark.parametrize("url", ["/signin/", "/recover/"])
def test_the_only_reviewers_name_is_filled_in_on_their_own_machine_alone(
    reviewer, client, settings, url
):
    def is_named(**request):
        return f'value="{REVIEWER}"' in client.get(url, HTTP_HOST="localhost", **request).text

    settings.ALLOWED_HOSTS = ["localhost"]
    assert is_named()
    assert not is_named(REMOTE_ADDR="192.0.2.7")
    assert not is_named(HTTP_X_FORWARDED_FOR="192.0.2.7")
    settings.ALLOWED_HOSTS = ["localhost", "memory.example.com"]
    assert not is_named()
    settings.ALLOWED_HOSTS = ["localhost"]
    reviewer_add(name="second", password=PASSWORD, surface="cli", by=reviewer)
    assert not is_named()
