import pytest


@pytest.mark.parametrize(
    ("visibility", "seen"), [("public", (False, False)), ("limited", (False, True)), ("private", (True, False))]
)
def test_on_gitea_a_repository_is_no_more_visible_than_its_owner(gitea, sites, visibility, seen):
    forge, owner = sites("gitea").forge(), f"{visibility}-owner"
    gitea.create_repository(f"{owner}/rules", {}, ["smithy"])
    gitea.call("PATCH", f"/orgs/{owner}", {"visibility": visibility})
    found = forge.repository(f"{owner}/rules")
    assert (found.private, found.internal) == seen
