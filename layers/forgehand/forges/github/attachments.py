"""Files that people drop into an issue or a comment, which GitHub keeps as links in the text."""

import html
import re
from urllib.parse import unquote, urlsplit

from forgehand.events import Comment
from forgehand.forges.addresses import issue_path, repo_path
from forgehand.forges.http import Http
from forgehand.forges.values import Attachment
from forgehand.subjects import Subject

_RENDERED = "application/vnd.github.full+json"
_REST = r"""[^\s"'<>()\[\]]+"""


def attachments(http: Http, url: str, subject: Subject, comments: list[Comment], body: str) -> list[Attachment]:
    """In a private repository an image opens only by the signed address that the rendered text has."""
    found: dict[str, Attachment] = {}
    for text, path in [(body, issue_path(subject)), *((comment.text, _path(comment)) for comment in comments)]:
        if not (links := _links(url, subject.repository, text)):
            continue
        rendered = http.request("GET", path, accept=_RENDERED).json().get("body_html") or ""
        signed = [link for link in _links(url, subject.repository, html.unescape(rendered)) if "?" in link]
        for link in links:
            name = urlsplit(link).path.rpartition("/")[2]
            alt = re.search(rf"!\[([^\]\n]{{1,200}})\]\({re.escape(link)}\)", text)
            address = next((each for each in signed if name in urlsplit(each).path), link)
            found.setdefault(link, Attachment(name=alt[1] if alt else unquote(name), url=address))
    return list(found.values())


def _links(url: str, repository: str, text: str) -> list[str]:
    """Only addresses of uploads: a token goes to the forge's own host, and must open nothing else there."""
    site, host = re.escape(url), re.escape(urlsplit(url).netloc)
    places = [
        rf"{site}/user-attachments/(?:assets|files)/",
        rf"{site}/{re.escape(repository)}/(?:assets|files)/\d+/",
        rf"{site}/storage/user/\d+/files/",
        rf"https://media\.{host}/user/\d+/files/",
        r"https://(?:private-)?user-images\.githubusercontent\.com/\d+/",
    ]
    links = (link.rstrip(".,;:") for link in re.findall(rf"(?:{'|'.join(places)}){_REST}", text))
    return [link for link in links if not re.search(r"[/\\]\.\.?(?:[/\\]|$)", unquote(urlsplit(link).path))]


def _path(comment: Comment) -> str:
    kind, _, number = comment.id.rpartition("-")
    holder = {"": "issues/comments", "line": "pulls/comments", "review": f"pulls/{comment.subject.number}/reviews"}
    return f"{repo_path(comment.subject.repository)}/{holder[kind]}/{number}"
