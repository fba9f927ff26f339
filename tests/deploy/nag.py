"""Synthesizes the real stack into a folder, and prints cdk-nag's findings. It needs Node, so it is a program."""

import json
import sys
from pathlib import Path

from aws_cdk import App
from cdk_nag import AwsSolutionsChecks

from forgehand.workflows.loading import load_catalog
from forgehand_infra.stack import ForgehandStack

findings = set()
for config in map(Path, sys.argv[2:]):
    app = App(outdir=f"{sys.argv[1]}/{config.stem}")
    ForgehandStack(app, load_catalog(config))
    app.synth()
    for violation in AwsSolutionsChecks().validate_scope(app).violations:
        for resource in violation.violating_resources:
            findings.add((violation.rule_name.removeprefix("AwsSolutions-"), resource.construct_path.partition("/")[2]))
print(json.dumps(sorted(findings)))
