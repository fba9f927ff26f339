import os

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.fixtures", "tests.support.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def no_credentials_of_this_machine():
    for name in [name for name in os.environ if name.startswith(("AWS_", "ANTHROPIC_", "CLAUDE", "FORGEHAND_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_EC2_METADATA_DISABLED="true",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process runs all tests that start a whole stack, one stack at a time, while a second runs the others."""
    for item in items:
        whole = "stages" in item.fixturenames or item.path.name == "test_package.py"
        item.add_marker(pytest.mark.xdist_group("stack" if whole else item.path.stem))
    # Those with the default settings come first, and share one stack.
    items.sort(key=lambda item: "stages" not in item.fixturenames or hasattr(item.module, "settings"))
