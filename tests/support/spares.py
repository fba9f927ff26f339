from forgehand.jobs import SPARE

ALWAYS_ONE = {"count": 1, "days": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "from_hour": 0, "to_hour": 24}


def spare_tasks(stage):
    return [task for task in list(stage.stack.runner.tasks.values()) if task.worker.startswith(SPARE)]
