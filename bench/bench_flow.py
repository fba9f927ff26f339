import pytest

from bench.flows import medians, source_files, through_forgehand, through_the_bare_script

ROUNDS = 7


@pytest.mark.parametrize("files", [50, 500])
def bench_plan_feedback_and_build(new_repository, model_url, figure, files):
    repository = new_repository({"README.md": "# App\n"})
    repository.push("main", source_files(files))
    through_forgehand(repository)
    rounds = [(through_forgehand(repository), through_the_bare_script(repository, model_url)) for _ in range(ROUNDS)]
    ours, bare = (medians(samples) for samples in zip(*rounds, strict=True))

    figure(f"Assignment to acknowledgement, {files} files", ours["acknowledgement"], target="under 0.5 s")
    parts = {
        "plan": "Assignment to plan, with a new worker",
        "request": "Comment to first model request",
        "feedback": "Comment to revised plan",
        "build": "Approval to pushed commit",
    }
    for part, name in parts.items():
        figure(f"{name}, {files} files", ours[part], baseline=bare[part])
        for key in (key for key in ours if key[0] == part):
            figure(f"  Of that, {key[1]}", ours[key])
    total, baseline = (times["plan"] + times["feedback"] + times["build"] for times in (ours, bare))
    figure(f"Plan, feedback and build, {files} files", total, baseline=baseline, target="2, then 1.5")
