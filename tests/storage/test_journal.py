import psutil

from forgehand.storage.table import Item, Table
from forgehand_cli.local.emulator import running_emulator
from tests.support.tables import make_table


class Count(Item):
    value: int = 0


def kill_the_emulator(folder):
    [emulator] = [child for child in psutil.Process().children() if child.cwd() == str(folder)]
    emulator.kill()


def test_the_emulators_table_keeps_every_write_through_hard_kills(tmp_path):
    with running_emulator(tmp_path) as emulator:
        make_table(client := emulator.client("dynamodb"))
        table = Table(client, "table")
        for name in ("changed", "deleted"):
            table.put(("p", name), Count(value=1))
        table.change(("p", "changed"), Count, Count, lambda count: count.set(value=2))
        table.delete(("p", "deleted"))
        assert table.add_all({("p", "added"): Count(value=3)})
        assert not table.add_all({("p", "added"): Count(value=4), ("p", "refused"): Count()})
        kill_the_emulator(tmp_path)
    with (tmp_path / "state/table.journal").open("a") as journal:
        journal.write('["_put_item", {"cut off')

    for _ in range(2):
        with running_emulator(tmp_path) as emulator:
            table = Table(emulator.client("dynamodb"), "table")
            assert table.query("p", "", Count) == [Count(value=3), Count(value=2)]
            kill_the_emulator(tmp_path)


def test_a_task_that_ran_at_a_hard_kill_is_found_stopped(tmp_path):
    with running_emulator(tmp_path) as emulator:
        ecs = emulator.client("ecs")
        ecs.create_cluster(clusterName="default")
        ecs.register_task_definition(family="worker", containerDefinitions=[{"name": "worker", "image": "local"}])
        [task] = ecs.run_task(taskDefinition="worker")["tasks"]
        kill_the_emulator(tmp_path)
    with running_emulator(tmp_path) as emulator:
        ecs = emulator.client("ecs")
        [found] = ecs.describe_tasks(tasks=[task["taskArn"]])["tasks"]
        assert (found["desiredStatus"], found["stoppedReason"]) == ("STOPPED", "the local stack was restarted")
        assert ecs.list_tasks(desiredStatus="RUNNING")["taskArns"] == []
