"""Where things are on GitHub."""

from urllib.parse import quote, urlsplit

from forgehand.subjects import Subject

PAGE = 100


def api_url(url: str) -> str:
    host = str(urlsplit(url).hostname).removeprefix("www.")
    return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{url}/api/v3"


def repo_path(name: str) -> str:
    return f"/repos/{quote(name)}"


def issue_path(subject: Subject) -> str:
    return f"{repo_path(subject.repository)}/issues/{subject.number}"


def pull_path(subject: Subject) -> str:
    return f"{repo_path(subject.repository)}/pulls/{subject.number}"
