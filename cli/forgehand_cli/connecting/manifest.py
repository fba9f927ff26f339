"""Registers a GitHub App from a manifest: the browser takes it to GitHub, and comes back with a code."""

import html
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, Queue
from string import Template
from typing import Any
from urllib.parse import quote

from forgehand.errors import Problem
from forgehand.forges.github.addresses import api_url
from forgehand.forges.github.app import PERMISSIONS
from forgehand.forges.github.webhooks import EVENTS
from forgehand.forges.http import Http
from forgehand_cli.browser import callback_page

_LONGEST_NAME = 34
_PATIENCE_SECONDS = 1800
# Only the manifest can make a webhook active, and the instance has no address yet. This one never resolves.
_NO_ADDRESS_YET = "https://forgehand.invalid/webhooks"


@dataclass(frozen=True)
class Registered:
    id: int
    slug: str
    private_key: str
    install_url: str


def manifest_for(url: str, owner: str, actor: str, with_webhook: bool) -> dict[str, Any]:
    manifest = {
        "name": f"{owner[: _LONGEST_NAME - len(actor) - 1]}-{actor}",
        "description": f"Forgehand's {actor}",
        "url": f"{url}/{owner}",
        "public": False,
        "default_permissions": PERMISSIONS,
    }
    webhook = {"hook_attributes": {"url": _NO_ADDRESS_YET, "active": True}, "default_events": EVENTS}
    return manifest | webhook if with_webhook else manifest


def register(url: str, organisation: str | None, manifest: dict[str, Any], visit: Callable[[str], None]) -> Registered:
    """`visit` is given the page at which the person begins. Without an organisation, the App is their own."""
    state, codes = secrets.token_urlsafe(24), Queue[str]()
    form = f"{url}{f'/organizations/{quote(organisation)}' if organisation else ''}/settings/apps/new?state={state}"

    def page(query: dict[str, str]) -> bytes:
        if "code" not in query:
            return _page("manifest.html", form=form, manifest=json.dumps(manifest | {"redirect_url": here}))
        codes.put(query["code"])
        return _page("registered.html")

    with callback_page(0, state, page) as here:
        visit(f"{here}?state={state}")
        try:
            code = codes.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            raise Problem("GitHub did not send the browser back. Run `forgehand init` again.") from None
    github = Http("that is being set up", "forgehand init", api_url(url), lambda _: {})
    app = github.send("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    return Registered(app["id"], app["slug"], app["pem"], f"{app['html_url']}/installations/new")


def _page(name: str, **values: str) -> bytes:
    template = Template(Path(__file__).with_name(name).read_text())
    return template.substitute({key: html.escape(value) for key, value in values.items()}).encode()
