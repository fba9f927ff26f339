import pytest
from playwright.sync_api import expect

from forgehand_cli.demo.model import answer, use
from forgehand_cli.demo.stage import ACTORS
from tests.support.agent import IMPLEMENT, PLAN, bash
from tests.support.browser import assert_accessible, open_run
from tests.support.repository import Thread
from tests.support.stories import REVISE_SPLIT, SPLIT, checklist, part, said

NO_PLAN_GATE = {"README.md": "# App\n", ".smithy/config.yml": "skip_gates: plan\n"}
DIAMOND = [
    part("guide", "shop/web", "page", "client"),
    part("endpoint", "shop/api"),
    part("page", "shop/web", "endpoint"),
    part("client", "far/sdk", "endpoint"),
]
CONTRACT = {"name": "Wishes", "parts": ["endpoint", "client"], "text": "GET /wishes gives a list."}


@pytest.fixture
def settings(gitea):
    """The connector `far` reaches the same Gitea under another address, and so counts as another forge."""

    def connector(url, owner):
        actors = {actor: {"username": actor, "token": {"env": f"{actor.upper()}_TOKEN"}} for actor in ACTORS}
        secret = {"env": "HOOK_SECRET"}
        return {
            "provider": "gitea",
            "url": url,
            "repositories": f"{owner}/*",
            "webhook_secret": secret,
            "actors": actors,
        }

    sdk = {"repository": "far/sdk", "description": "The client library", "approvers": "main/maintainer"}
    return {
        "connectors": {
            "main": connector(gitea.url, "shop"),
            "far": connector(gitea.url.replace("127.0.0.1", "localhost"), "far"),
        },
        "coordinator": {"repositories": ["shop/api", "shop/web", sdk, "shop/tools", "shop/secret"]},
    }


def issues_of(repository):
    found = repository.call("GET", "/issues", params={"state": "all", "type": "issues", "created_by": "coordinator"})
    return {issue["title"].removeprefix("Build the "): Thread(repository, issue["number"]) for issue in found}


def is_assigned(issue):
    return bool(issue.call("GET")["assignees"])


def merge(issue):
    issue.reaches("watch")
    issue.pull().ready()
    issue.repository.until(lambda: "remove_plan" in [entry["data"].get("step") for entry in issue.timeline()])
    issue.reaches("watch")
    issue.pull().merge()


def test_a_diamond_over_three_repositories_goes_through_a_cancel_and_a_restart_to_the_end(new_repository, stage, page):
    api = new_repository(NO_PLAN_GATE, "shop", "api")
    web = new_repository(NO_PLAN_GATE, "shop", "web")
    sdk = new_repository({"client.py": "NAME = 'seen in the sdk'\n"}, "far", "sdk")
    sdk.set_webhook(active=False)
    sdk.hook = stage.gitea.add_webhook(sdk.name, f"{stage.stack.url}/webhooks/far", stage.webhook_secret)
    stage.gitea.token("colleague")
    for repository in (api, web):
        repository.call("PUT", "/collaborators/colleague", {"permission": "write"})
    api.agent.on(IMPLEMENT, bash("echo 1 > wishes"), answer(summary="The endpoint is at /v2/wishes."))
    web.agent.on(IMPLEMENT, bash("date +%N >> pages"), answer(summary="Done."))

    def read_the_sdk(request):
        folder = request.prompt.partition("far/sdk is checked out at ")[2].partition(",")[0]
        return use("Read", file_path=f"{folder}/client.py")

    circle = [part("endpoint", "shop/api", "page"), part("page", "shop/web", "endpoint", "nothing")]
    api.agent.on(SPLIT, read_the_sdk, answer(summary="Wishes.", parts=circle))
    api.agent.on("in a cycle", answer(summary="Wishes.", parts=DIAMOND[1:3]))
    api.agent.on(REVISE_SPLIT, answer(summary="Wishes.", parts=DIAMOND, contracts=[CONTRACT]))
    story = api.issue("Wish lists", "Let people keep a wish list.", "coordinator")

    story.reaches("approval")
    assert api.agent.was_told("seen in the sdk") and api.agent.was_told("The client library")
    assert api.agent.was_told("`nothing`, which is no part")
    open_run(page, story.run())
    expect(page.get_by_role("button", name="Approve revision 1")).to_be_enabled()
    story.comment("Add the client and a guide.")
    split = story.hears("## Split, revision 2", "coordinator")
    assert "```mermaid" in split and split.count("--> n") == 4
    assert "### 4. Build the guide\n\nIn **shop/web**, after 2, 3." in split

    story.reaches("approval")
    expect(page.get_by_role("button", name="Approve revision 1")).to_be_disabled()
    page.get_by_role("button", name="Show revision 2").click()
    expect(page.get_by_role("button", name="Approve")).to_have_text("Approve revision 2")
    expect(page.get_by_role("region", name="Split, revision 2").get_by_role("listitem")).to_have_count(4)
    story.label("Plan Approved", "colleague")
    story.hears("cannot see that colleague can write to far/sdk.", "coordinator")
    story.reaches("approval")
    assert not issues_of(api) and not story.labels()
    story.label("Plan Approved")
    checklist(story, "0 of 4")
    parts = issues_of(api) | issues_of(web) | issues_of(sdk)
    assert {name for name, issue in parts.items() if CONTRACT["text"] in issue.call("GET")["body"]} == {
        *CONTRACT["parts"]
    }

    checklist(story, "in shop/api: 💬 in review")
    assert [name for name, issue in parts.items() if is_assigned(issue)] == ["endpoint"]
    merge(parts["endpoint"])
    checklist(story, "in far/sdk: 💬 needs an approval")
    assert "The endpoint is at /v2/wishes." in sdk.agent.turns(PLAN)[0].prompt

    parts["client"].assign()
    assert "These keep waiting for it: [Build the guide]" in story.hears("was cancelled, so", "coordinator")
    graph = page.get_by_role("region", name="Parts")
    expect(graph.get_by_role("listitem").filter(has_text="far/sdk")).to_contain_text("Cancelled")
    expect(graph.locator("path")).to_have_count(4)
    assert_accessible(page)
    page.goto("about:blank")
    story.assign()
    story.reaches(status="cancelled")
    merge(parts["page"])
    parts["client"].assign("smithy")
    parts["client"].reaches("approval")
    parts["client"].label("Plan Approved")
    merge(parts["client"])
    parts["client"].reaches(status="done")
    assert not is_assigned(parts["guide"])

    story.assign("coordinator")
    checklist(story, "3 of 4")
    merge(parts["guide"])
    story.reaches(status="done")
    assert checklist(story, "4 of 4").count("[x]") == 4
    assert len(said(story, "## Parts")) == len(said(story, "Every part is delivered, so")) == 1
    assert [len(r.call("GET", "/issues", params={"state": "all", "type": "issues"})) for r in (api, web, sdk)] == [
        2,
        2,
        1,
    ]
    assert len(api.agent.turns(SPLIT)) == 2


def test_a_part_closed_by_hand_counts_only_if_it_was_done(new_repository):
    tools, secret = new_repository(None, "shop", "tools"), new_repository(None, "shop", "secret")
    secret.call("PATCH", "", {"private": True})
    tools.agent.on(SPLIT, answer(summary="Two.", parts=[part("base", tools.name), part("top", tools.name, "base")]))
    tools.agent.on("new comments on the story", answer(summary="It waits for the base."))
    story = tools.issue("Tools", "Make tools.", "coordinator")
    story.reaches("approval")
    assert "private, while this story is public" in said(story, "## Split")[0]
    assert not tools.agent.was_told("shop/secret")
    story.label("Plan Approved")
    checklist(story, "needs an approval")
    parts = issues_of(tools)

    parts["base"].label("wontfix")
    parts["base"].close()
    story.hears("was rejected, so it is not delivered", "coordinator")
    story.comment("What holds up the top?")
    story.hears("It waits for the base.", "coordinator")
    assert tools.agent.was_told('state=\\"rejected\\"') and not is_assigned(parts["top"])

    parts["base"].call("DELETE", "/labels")
    parts["base"].call("PATCH", body={"state": "open"})
    parts["base"].close()
    tools.until(lambda: is_assigned(parts["top"]))
    parts["top"].close()
    story.reaches(status="done")
