"""The hosted sign-in with PKCE, from the dashboard and from the terminal, against the emulator's Cognito."""

import gzip
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import FileResponse, JSONResponse
from starlette.routing import Route

from forgehand.api.sign_in import OPERATORS, TERMINAL_CALLBACK, NotSignedIn, user_of
from forgehand_cli import children
from forgehand_cli.local import front
from forgehand_cli.local.emulator import REGION, running_emulator
from forgehand_infra import site

USER, PASSWORD = "ada@example.com", "A-long-passw0rd"
# The emulator changes `auth_time` at a renewal, which OpenID Connect forbids, so the old ID token is dropped.
EXPIRE = """() => {
    const key = Object.keys(localStorage).find(name => name.startsWith("oidc.user"));
    localStorage[key] = JSON.stringify({...JSON.parse(localStorage[key]), expires_at: 1, id_token: null});
}"""


@pytest.fixture(scope="module")
def edge(tmp_path_factory):
    """Serves what CloudFront would, with an API that only checks the token."""
    with (
        running_emulator(tmp_path_factory.mktemp("cognito")) as emulator,
        front.listen(0) as listener,
        pytest.MonkeyPatch.context() as patch,
    ):
        url, tokens = f"http://127.0.0.1:{listener.getsockname()[1]}", []
        pool, client = make_pool(emulator.client("cognito-idp"), f"{url}/")
        issuer = f"https://cognito-idp.{REGION}.amazonaws.com/{pool}"
        patch.setenv("FORGEHAND_ISSUER", issuer)
        patch.setenv("FORGEHAND_CLIENT", client)
        patch.setenv("FORGEHAND_KEYS", f"{emulator.url}/{pool}/.well-known/jwks.json")

        def api(request):
            try:
                user = user_of(request.headers["authorization"])
            except NotSignedIn:
                return JSONResponse({}, 401)
            tokens.append(request.headers["authorization"])
            return JSONResponse({"user": user.name, "operator": user.operator, "runs": [], "spent": [], "next": None})

        def file(request):
            policy = {"content-security-policy": site.content_policy(emulator.url)}
            return FileResponse(site.built() / (request.path_params["name"] or "index.html"), headers=policy)

        config = JSONResponse({"sign_in": {"issuer": issuer, "client": client, "hosted": emulator.url}})
        routes = [Route("/api/{rest}", api), Route("/config.json", config), Route("/{name:path}", file)]
        with front.serving(Starlette(routes=routes), listener):
            yield SimpleNamespace(url=url, tokens=tokens)


def make_pool(cognito, home):
    pool = {"UserPoolId": cognito.create_user_pool(PoolName="users")["UserPool"]["Id"]}
    cognito.create_group(**pool, GroupName=OPERATORS)
    cognito.admin_create_user(**pool, Username=USER, MessageAction="SUPPRESS")
    cognito.admin_set_user_password(**pool, Username=USER, Password=PASSWORD, Permanent=True)
    cognito.admin_add_user_to_group(**pool, Username=USER, GroupName=OPERATORS)
    client = cognito.create_user_pool_client(
        **pool,
        ClientName="client",
        AllowedOAuthFlowsUserPoolClient=True,
        AllowedOAuthFlows=["code"],
        AllowedOAuthScopes=["openid"],
        CallbackURLs=[home, TERMINAL_CALLBACK],
        LogoutURLs=[home],
    )
    return pool["UserPoolId"], client["UserPoolClient"]["ClientId"]


def sign_in(tab):
    tab.wait_for_url("**code_challenge_method=S256*")
    tab.fill("#username", USER)
    tab.fill("#password", PASSWORD)
    tab.keyboard.press("Enter")


def test_the_dashboard_signs_in_comes_back_to_its_link_renews_and_signs_out(edge, tab):
    tab.goto(f"{edge.url}/#/spending?month=2026-03")
    tab.get_by_role("button", name="Sign in").click()
    sign_in(tab)
    expect(tab.get_by_role("heading", name="Spending in March 2026")).to_be_visible()
    expect(tab.get_by_text(USER, exact=True)).to_be_visible()
    assert tab.url == f"{edge.url}/#/spending?month=2026-03"

    first = edge.tokens[-1]
    tab.evaluate(EXPIRE)
    tab.get_by_role("link", name="Earlier").click()
    children.wait_until(lambda: tab.wait_for_timeout(50) or edge.tokens[-1] != first, "a renewed token", 10)
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_role("button", name="Sign in")).to_be_visible()


def test_the_terminal_signs_in_once_and_keeps_its_session_private(edge, tab, tmp_path):
    variables = children.environment(FORGEHAND_URL=edge.url, XDG_CACHE_HOME=str(tmp_path), BROWSER="true")
    command = [sys.executable, "-m", "forgehand_cli", "runs"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as first:
        try:
            tab.goto(first.stderr.readline().split()[-1])
            sign_in(tab)
            assert first.communicate(timeout=30)[0] == "No runs yet.\n"
        finally:
            first.kill()
    assert (tmp_path / "forgehand/sessions").stat().st_mode & 0o077 == 0
    assert subprocess.run(command, env=variables, capture_output=True, timeout=30).stdout == b"No runs yet.\n"


def test_the_dashboard_has_less_than_100_kb_of_script():
    assert 0 < sum(len(gzip.compress(script.read_bytes())) for script in site.built().rglob("*.js")) < 100_000
