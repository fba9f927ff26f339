import asyncio

import pytest

from forgehand_worker.delivery import Delivery
from forgehand_worker.failures import CutShort, Failed


def test_work_is_saved_before_the_credential_is_fetched_and_a_new_worker_pushes_it(forge, broker, turn):
    first = turn()
    first.sh("echo 1 > new")
    broker.refuses_to_push = True
    with pytest.raises(Failed):
        first.deliver()
    assert broker.calls == ["credential to fetch", "save", "credential to push"]

    broker.refuses_to_push = False
    forge.sh("echo 1 > theirs; git add .; git commit -qm Theirs")
    turn().deliver()
    assert forge.files() == {"a", "plan", "new", "theirs"}
    assert broker.calls[-1] == "clear"


def test_history_that_a_person_rewrote_stays_rewritten(forge, turn):
    worker = turn()
    worker.sh("echo 1 > new; git add .; git commit -m New")
    forge.sh("git reset -q --hard main; echo 1 > theirs; git add .; git commit -qm Theirs")
    worker.deliver()
    assert forge.sh("git log --format=%s work").split() == ["New", "Theirs", "Start"]
    assert forge.files() == {"a", "theirs", "new"}


def test_history_that_the_agent_rewrote_is_not(forge, turn):
    worker = turn()
    worker.sh("echo 1 > new; git add .; git commit --amend -m Amended")
    worker.deliver()
    assert forge.sh("git log --format=%s work").split() == ["Amended", "Plan", "Start"]


def test_a_conflict_with_a_colleagues_push_goes_back_to_the_agent(forge, turn):
    worker = turn()
    worker.sh("echo ours > a")
    forge.sh("echo theirs > a; git commit -qam Theirs")
    worker.deliver("echo both > a; git add a")
    assert forge.sh("git show work:a") == "both\n"


@pytest.mark.parametrize("pretence", ["true", "git add a; git commit -m Resolved", "git merge --abort"])
def test_git_decides_whether_a_conflict_is_resolved(forge, turn, pretence):
    forge.sh("echo ours > a; git commit -qam Ours; git checkout -q main; echo theirs > a; git commit -qam Theirs")
    before, worker = forge.sh("git rev-parse work"), turn(merge_base=True)
    assert asyncio.run(worker.delivery.meet_base())
    with pytest.raises(Failed):
        worker.deliver(pretence)
    assert forge.sh("git rev-parse work") == before


def test_a_base_that_merges_cleanly_is_left_alone(forge, turn):
    forge.sh("git checkout -q main; echo 2 > a; git commit -qam Theirs")
    worker = turn(merge_base=True)
    assert not asyncio.run(worker.delivery.meet_base())
    worker.sh("test ! -e .git/MERGE_HEAD; grep 1 a")


def test_ci_definitions_are_in_no_pushed_commit_but_the_bases_own_may_be_merged(forge, turn):
    forge.sh("git checkout -q main; echo trusted > Jenkinsfile; git add .; git commit -qm CI")
    worker = turn()
    worker.sh("git merge --no-edit origin/main; echo evil > .gitlab-ci.yml; git add .; git commit -m Sneak")
    worker.sh("git rm -q .gitlab-ci.yml; echo 1 > new; echo evil >> Jenkinsfile")
    assert "+evil" in worker.deliver().refused_patch
    assert "evil" not in forge.sh("git log -p -m work")
    assert forge.files() >= {"a", "plan", "new"}
    assert forge.sh("git show work:Jenkinsfile; git merge-base --is-ancestor main work") == "trusted\n"


@pytest.mark.parametrize("more", ["true", "echo 1 > Jenkinsfile"], ids=["as they are", "squashed"])
def test_the_agents_commit_messages_close_nothing_and_ping_nobody_but_a_colleagues_stay(forge, turn, more):
    worker = turn()
    worker.sh("echo 1 > new; git add .; git commit -m 'Fixes #11' -m 'Ask @acme/all'")
    worker.sh(f"echo 2 > new; {more}; git add .; git commit -m Second")
    forge.sh("echo 1 > theirs; git add .; git commit -qm 'Closes #12'")
    worker.deliver()
    messages = forge.sh("git log --format=%B work")
    assert "F\u200bixes #11\n\nAsk @\u200bacme/all" in messages and "Fixes" not in messages
    assert messages.count("Second") == messages.count("Closes #12") == 1
    assert forge.sh("git show work:new work:theirs") == "2\n1\n"


def test_a_repository_may_allow_changes_to_ci(forge, turn):
    worker = turn(allow_ci_changes=True)
    worker.sh("echo 1 > Jenkinsfile")
    assert not worker.deliver().refused_patch
    assert "Jenkinsfile" in forge.files()


def test_the_agents_git_settings_do_not_move_the_push(forge, turn):
    worker = turn()
    worker.sh("git checkout -b main; git tag v1; git config remote.origin.push +HEAD:main; echo 1 > new")
    main = forge.sh("git rev-parse main")
    worker.deliver()
    assert forge.sh("git for-each-ref --format='%(refname)'").split() == ["refs/heads/main", "refs/heads/work"]
    assert forge.sh("git rev-parse main") == main and "new" in forge.files()


def test_a_deleted_branch_is_not_made_again(forge, turn):
    worker = turn()
    worker.sh("echo 1 > new")
    forge.sh("git checkout -q main; git branch -qD work")
    with pytest.raises(Failed, match="deleted"):
        worker.deliver()
    assert forge.sh("git branch --format='%(refname:short)'") == "main\n"


def test_an_agent_that_aborts_the_merge_of_a_colleagues_push_does_not_undo_it(forge, turn):
    worker = turn()
    worker.sh("echo ours > a")
    forge.sh("echo theirs > a; echo 1 > theirs; git add .; git commit -qm Theirs")
    with pytest.raises(Failed):
        worker.deliver("git merge --abort")
    assert forge.sh("git show work:a") == "theirs\n" and "theirs" in forge.files()


def test_a_turn_that_is_cut_short_in_a_conflict_does_not_undo_a_colleagues_push_later(forge, turn):
    async def run_out(_):
        raise CutShort("over_budget")

    worker = turn()
    worker.sh("echo ours > a")
    forge.sh("echo theirs > a; echo 1 > theirs; git add .; git commit -qm Theirs")
    with pytest.raises(CutShort):
        asyncio.run(worker.delivery.deliver(run_out))

    asyncio.run(worker.branch.check_out())
    worker.delivery = Delivery(worker.branch, worker.job.rules, worker.result)
    worker.deliver("echo both > a; git add a")
    assert forge.sh("git show work:a") == "both\n" and "theirs" in forge.files()


def test_a_deleted_test_is_pushed_only_by_a_turn_that_can_report_it(forge, turn):
    forge.sh("echo 'def test_one(): pass' > test_a.py; git add .; git commit -qm Test")
    first = turn()
    first.sh("git rm -q test_a.py; git commit -m Drop")
    asyncio.run(first.delivery.push_progress())
    asyncio.run(first.delivery.save())
    assert "test_a.py: deleted" in turn().deliver().weakened_tests


REWRITE = "git reset -q --hard main; echo theirs > a; git commit -qam Theirs"


@pytest.mark.parametrize("afterwards", ["true", "date +%N > other"])
def test_work_outlasts_an_agent_that_aborts_joining_it_with_rewritten_history(forge, turn, afterwards):
    worker = turn()
    worker.sh("echo ours > a; echo 1 > new; git add .; git commit -m Ours")
    forge.sh(REWRITE)
    with pytest.raises(Failed, match="saved"):
        worker.deliver(f"git merge --abort || git cherry-pick --abort; {afterwards}")
    assert forge.sh("git log --format=%s work").split() == ["Theirs", "Start"]

    turn().deliver("echo both > a; git add a")
    assert forge.sh("git show work:a work:new; git log --format=%s work^").split() == ["both", "1", "Theirs", "Start"]
    assert "plan" not in forge.files()


def test_work_that_rewritten_history_already_has_makes_no_empty_commit(forge, turn):
    worker = turn()
    worker.sh("echo theirs > a")
    forge.sh(REWRITE)
    worker.deliver()
    assert forge.sh("git log --format=%s work").split() == ["Theirs", "Start"]


def leave_unpushed(worker):
    worker.sh("echo 1 > unpushed")
    asyncio.run(worker.delivery.save())


@pytest.mark.parametrize("planned_again", [True, False])
def test_deleting_the_branch_throws_its_unpushed_work_away(forge, turn, planned_again):
    leave_unpushed(turn())
    forge.sh("git checkout -q main; git branch -qD work")
    if planned_again:
        turn(push=False)
        forge.sh("git checkout -qb work; git commit -q --allow-empty -m Again")
    worker = turn()
    worker.sh("echo 1 > new")
    worker.deliver()
    assert forge.files() == {"a", "new"}


def test_work_for_a_branch_that_has_yet_to_be_made_is_kept(forge, turn):
    forge.sh("git checkout -q main; git branch -qD work")
    leave_unpushed(turn())
    turn(push=False)
    turn().deliver()
    assert forge.files() == {"a", "unpushed"}
