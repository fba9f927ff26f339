"""What Forgehand needs of a forge. One object acts as one actor on one connector.

Methods raise `ForgeError` (or `NotFound`, `Conflict`) for what a person must fix, and `Transient` for what passes.
"""

from typing import Protocol

from forgehand.events import Account, Comment, Event
from forgehand.forges.values import Alert, Attachment, Check, Issue, Pull, Remark, Repository
from forgehand.subjects import Subject


class Forge(Protocol):
    text_limit: int
    """The most characters that a comment or a description may have."""

    def account(self) -> Account: ...

    def repository(self, name: str) -> Repository: ...

    def repositories(self, patterns: list[str]) -> list[str]:
        """Those that fit, that the actor is a member of, and that are not archived."""

    def can_write(self, repository: str, account: Account) -> bool: ...

    def git_authorization(self, repository: str, write: bool) -> str:
        """The value of the Authorization header for git over HTTP, good for some minutes at least."""

    def history(self, subject: Subject, since: float) -> list[Event]:
        """Everything that happened to an issue or a pull request from `since` on, in order."""

    def changed(self, repositories: list[str], since: float) -> list[Subject]:
        """The issues and pull requests that changed from `since` on, in repositories that fit these patterns."""

    def redeliver(self) -> int:
        """Has the webhooks that failed sent again, where the actor may ask for that, and says how many."""

    def comments(self, subject: Subject) -> list[Comment]:
        """In order; for a pull request also the bodies of reviews and the inline comments."""

    def comment(self, subject: Subject, text: str) -> Comment: ...

    def edit_comment(self, subject: Subject, comment_id: str, text: str) -> None: ...

    def reply(self, to: Comment, text: str) -> Comment:
        """In the comment's thread if it has one, else in the conversation."""

    def attachments(self, subject: Subject, comments: list[Comment], body: str) -> list[Attachment]:
        """The files on the forge's own hosts that come with the issue's `body` or with these comments."""

    def download(self, attachment: Attachment, limit: int) -> bytes | None:
        """None if the file has more than `limit` bytes."""

    def issue(self, subject: Subject) -> Issue: ...

    def issues(self, repository: str, label: str | None = None, own: bool = False, limit: int = 100) -> list[Issue]:
        """Open and closed, newest first; with `own`, only those that this actor opened."""

    def open_issue(self, repository: str, title: str, body: str, labels: list[str]) -> Issue:
        """Creates labels that are missing."""

    def assign(self, subject: Subject, username: str) -> bool:
        """False if the account cannot be assigned, as an App cannot."""

    def add_label(self, subject: Subject, label: str) -> None:
        """Creates the label if it is missing."""

    def remove_label(self, subject: Subject, label: str) -> bool:
        """In any letter case. False if the subject did not have it."""

    def branches(self, repository: str) -> dict[str, str]:
        """The head of each."""

    def branch_head(self, repository: str, branch: str) -> str | None: ...

    def read_file(self, repository: str, ref: str, path: str) -> bytes | None: ...

    def commit_file(self, repository: str, branch: str, base: str, path: str, text: str | None, message: str) -> None:
        """Writes the file, or removes it given None, on a branch that starts at `base` if it is new.

        Makes no commit if the file is already so.
        """

    def file_url(self, repository: str, branch: str, path: str) -> str: ...

    def pull(self, subject: Subject) -> Pull: ...

    def pulls(self, repository: str, open_only: bool, limit: int = 100) -> list[Pull]:
        """The most recently changed first."""

    def pull_from(self, repository: str, branch: str) -> Pull | None:
        """The open pull request from this branch of the repository itself."""

    def open_pull(self, repository: str, branch: str, base: str, title: str, body: str, draft: bool) -> Pull: ...

    def describe_pull(self, subject: Subject, body: str) -> None: ...

    def request_review(self, subject: Subject, username: str) -> None: ...

    def may_conflict(self, pull: Pull, base_head: str) -> bool:
        """False only if the pull request surely merges. Otherwise git decides, in a worker."""

    def diff(self, subject: Subject) -> str: ...

    def review(self, pull: Pull, summary: str, remarks: list[Remark]) -> None:
        """Posts one review that neither approves nor blocks, and leaves the actor free to be asked again."""

    def checks(self, repository: str, commit: str) -> list[Check]:
        """The latest state of each check."""

    def check_log(self, repository: str, check: Check) -> str:
        """The log, of which a long one may lack its start; empty where the forge has none."""

    def alerts(self, repository: str) -> list[Alert]: ...
