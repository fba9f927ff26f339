"""What `cdk` runs. The context value `config` names the settings file."""

import sys
from pathlib import Path

from aws_cdk import App

from forgehand.errors import Problem
from forgehand.workflows.loading import load_catalog
from forgehand_infra.stack import ForgehandStack


def main() -> None:
    app = App(analytics_reporting=False)
    try:
        catalog = load_catalog(Path(app.node.try_get_context("config") or "forgehand.yml"))
    except Problem as problem:
        sys.exit(str(problem))
    ForgehandStack(app, catalog, local_url=app.node.try_get_context("local_url"))
    app.synth()


main()
