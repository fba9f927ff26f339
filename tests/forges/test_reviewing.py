"""The parts of a review that depend on what a forge gives: its diff, its threads and its pages."""

from forgehand.config.repository import Context
from forgehand.context import find_context
from forgehand.reviewing.citations import Citations
from forgehand.reviewing.diffs import parse_diff
from forgehand.reviewing.findings import Finding, place, unsaid
from forgehand_cli.children import wait_until
from tests.forges.site import unique

LINES = "".join(f"line {number}\n" for number in range(1, 21))


def test_findings_are_placed_on_the_forges_own_diff_and_cite_its_pages(local_site):
    name = local_site.new_repository({"a b.txt": LINES, "rules/é.md": "# Rules\n\n## No tens\n"}).repository
    smithy, architect, branch = local_site.forge(), local_site.forge("architect"), unique("change")
    smithy.commit_file(name, branch, "main", "a b.txt", LINES.replace("line 10\n", "ten\nmore\n"), "Change")
    pull = smithy.open_pull(name, branch, "main", "Change", "", draft=False)
    files = parse_diff(wait_until(lambda: architect.diff(pull.subject), "the diff", seconds=30))

    findings = [Finding(path="a b.txt", line=line, severity="low", text=f"On {line}.") for line in (1, 11, 12)]
    remarks = [remark.model_copy(update={"text": f.text}) for f in findings if (remark := place(f, files))]
    architect.review(pull, "Summary.", remarks)
    said = architect.comments(pull.subject)
    assert {(comment.line, bool(comment.thread)) for comment in said if comment.path} == {(11, True), (12, True)}
    assert unsaid(findings, said) == findings[:1]

    assert find_context(architect, local_site.connector, name, Context()) is None
    citations = Citations(architect, find_context(architect, local_site.connector, name, Context(repository=name)))
    assert citations.of("rules/é.md#No tens").url.endswith("/main/rules/%C3%A9.md#no-tens")
    assert not citations.of("rules/missing.md")
