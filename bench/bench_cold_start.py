"""What the layer's bytecode saves: importing a handler in Lambda's Python, with this machine's wheels."""

import shutil
import subprocess
import time
from statistics import median

from forgehand_infra import bundles
from tests.support.packages import lambda_path


def bench_importing_a_handler(figure, tmp_path):
    *ours, runtime = lambda_path(bundles.layer(local=False), tmp_path / "runtime")
    bare = [
        shutil.copytree(path, tmp_path / str(n), ignore=shutil.ignore_patterns("*.pyc")) for n, path in enumerate(ours)
    ]
    code = bundles.functions("{}")

    def seconds(name, paths):
        script = f"import sys; sys.path[:0] = sys.argv[1:]; import forgehand_functions.{name}"
        began = time.perf_counter()
        subprocess.run([bundles.lambda_python(), "-ISB", "-c", script, code, *paths, runtime], env={}, check=True)
        return time.perf_counter() - began

    for name in ("webhook", "step"):
        shipped, without = map(
            median, zip(*((seconds(name, ours), seconds(name, bare)) for _ in range(5)), strict=True)
        )
        figure(f"Importing the {name} function (beside no bytecode)", shipped, baseline=without)
