"""Signs in to a deployed instance in the browser, with PKCE, and keeps the session in the user's cache."""

import base64
import hashlib
import json
import os
import secrets
import sys
import time
import webbrowser
from contextlib import suppress
from functools import cached_property
from queue import Empty, Queue
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx

from forgehand.api.sign_in import TERMINAL_CALLBACK
from forgehand.errors import Problem
from forgehand_cli.browser import callback_page
from forgehand_cli.client import reaching
from forgehand_infra.cache import cache_folder, fingerprint

_PATIENCE_SECONDS = 300


class Login:
    def __init__(self, url: str) -> None:
        self._url = url
        self._file = cache_folder() / "sessions" / fingerprint(url)

    def token(self) -> str:
        session = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        if session.get("expires_at", 0) < time.time() + 60:
            session = self._refreshed(session) or self._signed_in()
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            fresh = self._file.with_suffix(f".{os.getpid()}")
            fresh.write_text(json.dumps(session))
            fresh.replace(self._file)
        return str(session["access_token"])

    @cached_property
    def _provider(self) -> Any:
        with suppress(httpx.HTTPError, ValueError, KeyError):
            if provider := httpx.get(f"{self._url}/config.json").raise_for_status().json()["sign_in"]:
                return provider
        raise Problem(f"{self._url} offers no sign-in. Check the address; for a local stack, set FORGEHAND_TOKEN.")

    def _refreshed(self, session: dict[str, Any]) -> dict[str, Any] | None:
        fresh = session and self._trade(grant_type="refresh_token", refresh_token=session["refresh_token"])
        return session | fresh if fresh else None

    def _signed_in(self) -> dict[str, Any]:
        verifier, state = secrets.token_urlsafe(48), secrets.token_urlsafe(16)
        question = {
            "response_type": "code",
            "client_id": self._provider["client"],
            "redirect_uri": TERMINAL_CALLBACK,
            "scope": "openid",
            "state": state,
            "code_challenge_method": "S256",
            "code_challenge": base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"="),
        }
        code = _code_from_browser(f"{self._provider['hosted']}/oauth2/authorize?{urlencode(question)}", state)
        session = self._trade(
            grant_type="authorization_code", code=code, code_verifier=verifier, redirect_uri=TERMINAL_CALLBACK
        )
        if not session:
            raise Problem("The sign-in was refused. Try again.")
        return session

    def _trade(self, **grant: str) -> dict[str, Any] | None:
        hosted = self._provider["hosted"]
        with reaching(hosted, "Try again."):
            answer = httpx.post(f"{hosted}/oauth2/token", data=grant | {"client_id": self._provider["client"]})
        return answer.json() | {"expires_at": time.time() + answer.json()["expires_in"]} if answer.is_success else None


def _code_from_browser(address: str, state: str) -> str:
    answers = Queue[dict[str, str]]()

    def page(query: dict[str, str]) -> bytes:
        answers.put(query)
        return b"You can close this tab and go back to the terminal."

    with callback_page(urlsplit(TERMINAL_CALLBACK).port or 0, state, page), suppress(Empty):
        print(f"Sign in with your browser: {address}", file=sys.stderr)
        webbrowser.open(address)
        if code := answers.get(timeout=_PATIENCE_SECONDS).get("code"):
            return code
    raise Problem("The sign-in was not completed. Try again, or set FORGEHAND_TOKEN.")
