"""Runs the contract on every site, or on a real account: see docs/forges/contract.md."""

import os
from functools import cache
from pathlib import Path

import pytest

from forgehand.config.settings import Settings
from tests.forges.site import Site, running_sites, site_modules, site_starters, watched

REAL = "real"
FILES = {"README.md": "# App\n"}


def pytest_generate_tests(metafunc):
    if "local_site" in metafunc.fixturenames:
        metafunc.parametrize("local_site", list(site_starters()), indirect=True)
    elif "site" in metafunc.fixturenames:
        metafunc.parametrize(
            "site", [REAL] if "CONTRACT_CONFIG" in os.environ else list(site_starters()), indirect=True
        )


@pytest.fixture(scope="session")
def sites(request, tmp_path_factory):
    with running_sites(request, tmp_path_factory) as site:
        yield site


@pytest.fixture(scope="session")
def people():
    """One repository a site serves the whole contract, as on a real account."""

    def maintainer(site):
        if site.name != REAL:
            return site.new_repository(FILES, default_branch="dev")
        person = site_modules()[site.connector.provider].PERSON
        return person(REAL, site.connector.url, os.environ["CONTRACT_REPOSITORY"], os.environ["CONTRACT_TOKEN"])

    return cache(maintainer)


@pytest.fixture
def site(request, sites):
    yield from watched(_real_site() if request.param == REAL else sites(request.param))


@pytest.fixture
def local_site(request, sites):
    """For what a real account cannot do: more people, new repositories, webhooks to this machine."""
    yield from watched(sites(request.param))


@pytest.fixture
def person(site, people):
    return people(site)


@pytest.fixture
def forge(site):
    return site.forge()


@cache
def _real_site():
    connectors = Settings.load(Path(os.environ["CONTRACT_CONFIG"])).connectors.values()
    connector = next(each for each in connectors if each.serves(os.environ["CONTRACT_REPOSITORY"]))
    return Site(REAL, connector.model_dump(), os.environ)
