"""A real OpenID provider on loopback (oidc-provider-mock, on Authlib), and a browser's part in using it."""

import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests
from lxml import html
from oidc_provider_mock import run_server_in_thread

CALLBACK = "http://127.0.0.1:8000/accounts/sso/callback/"


class Provider:
    def __init__(self, url, callback):
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False
        registration = {"redirect_uris": [callback], "token_endpoint_auth_method": "client_secret_basic"}
        client = self.http.post(f"{url}/oauth2/clients", json=registration).json()
        self.environment = {
            "DISCO_OIDC_ISSUER": url,
            "DISCO_OIDC_CLIENT_ID": client["client_id"],
            "DISCO_OIDC_CLIENT_SECRET": client["client_secret"],
            "DISCO_OIDC_NAME": "Studio ID",
        }

    def describe(self, subject, **claims):
        """It has no sessions of its own, so it is told when its user last logged in."""
        usual = {"email": f"{subject}@studio.example", "email_verified": True, "auth_time": int(time.time())}
        # Authlib fills in an auth_time that is absent, but leaves a null one.
        told = {
            name: value
            for name, value in (usual | claims).items()
            if value is not None or name == "auth_time"
        }
        self.http.put(f"{self.url}/users/{subject}", json=told).raise_for_status()

    def answer(self, leaving, subject, *, changing=None, action="", **claims):
        """Where the provider sends the browser that came from Disco's page `leaving`."""
        self.describe(subject, **claims)
        query = urlencode({**asked_by(leaving), **(changing or {})})
        form = {"sub": subject, "action": action}
        answer = self.http.post(f"{self.url}/oauth2/authorize?{query}", data=form, allow_redirects=False)
        return answer.headers["Location"]

    def visit(self, client, leaving, subject, **options):
        return client.get(self.answer(leaving, subject, **options))


@contextmanager
def running_provider(callback=CALLBACK, port=0):
    with run_server_in_thread(port, require_client_registration=True, require_nonce=True) as server:
        yield Provider(f"http://localhost:{server.server_port}", callback)


def asked_by(leaving):
    (refresh,) = html.fromstring(leaving.text).xpath("//meta[@http-equiv='refresh']/@content")
    return dict(parse_qsl(urlsplit(refresh.partition("url=")[2]).query))


def resume(client, page):
    """Posts the form that Disco held, as that page's script does."""
    (form,) = html.fromstring(page.text).forms
    return client.post(form.action, urlencode(form.form_values()), "application/x-www-form-urlencoded")
