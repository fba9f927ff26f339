"""The doctor's view of tokens and rights, on every forge."""

from forgehand_cli.connecting.admin import Access
from forgehand_cli.connecting.changes import Wanted
from forgehand_cli.operating.forge_checks import check_connector
from tests.forges.fakes.server import FakeServer


def test_the_doctor_knows_each_actor_and_where_it_may_write(local_site, people):
    repository = people(local_site).repository
    access = Access(local_site.name, local_site.connector, "", lambda secret: local_site.variables[secret.env])
    with FakeServer() as elsewhere:
        findings = check_connector(Wanted(access, elsewhere.url, []), [repository, f"{repository}-gone"])
        verdicts = {finding.about.partition(", ")[2]: finding.verdict for finding in findings}
    assert verdicts == {
        "address": "FAIL",
        **dict.fromkeys(local_site.connector.actors, "ok"),
        "repositories": "note",
        repository: "ok",
        f"{repository}-gone": "FAIL",
    }
