"""A workflow definition, as people write it."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from forgehand.config.connectors import ActorName
from forgehand.config.section import AnyCase, Section, Several
from forgehand.events import Event, EventKind
from forgehand.runs.run import Ending

StepName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]
WorkflowName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")]
Word = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,59}$")]
Routes = dict[AnyCase[EventKind], StepName]
KINDS = ("action", "agent", "command", "function", "survey", "wait", "gate", "end")
DONE = "done"
FAILED = "failed"
UNCHANGED = "unchanged"
UNNEEDED = "unneeded"
_FUNCTION = r"^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:function:)?[A-Za-z0-9_-]{1,64}(:[A-Za-z0-9_-]{1,128})?$"


class ApprovedBy(Section):
    """The dashboard can always approve."""

    label: str | None = None
    comment: str | None = None

    def is_command(self, text: str) -> bool:
        return self.comment is not None and text.strip().lower() == self.comment.lower()


class McpServer(Section):
    """A program in the worker's image, or an address. The agent can read all of this, so it holds no secret."""

    command: str | None = None
    args: Several[str] = []
    env: dict[str, str] = {}
    url: str | None = None
    """Called as written: a server may mind its last slash or its query."""

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        address = urlsplit(url or "")
        if url and (address.scheme not in ("https", "http") or not address.hostname or address.username):
            raise ValueError("give an address with no password, as in https://docs.example.com/mcp")
        return url

    @model_validator(mode="after")
    def _one_transport(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server has a `command` or a `url`")
        return self

    def for_harness(self) -> dict[str, Any]:
        return {"type": "http", "url": self.url} if self.url else self.model_dump(exclude={"url"})


class AnswerField(Section):
    """A text that the agent is asked for. Write its description, or the list of its choices."""

    description: str = ""
    choices: Several[str] = []

    @classmethod
    def shorthand(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"choices" if isinstance(value, list) else "description": value}


class Step(Section):
    action: AnyCase[str] | None = None
    agent: str | None = None
    """The prompt's file."""
    command: str | None = None
    """A shell command, run in the worker's checkout."""
    function: str | None = Field(None, pattern=_FUNCTION)
    """The name or ARN of a Lambda function."""
    survey: str | None = None
    wait: Routes | None = Field(None, min_length=1)
    gate: AnyCase[str] | None = None
    end: AnyCase[Ending] | None = None

    then: StepName | None = None
    """Where the outcome `done` leads; by default, to the step below."""
    outcomes: dict[Word, StepName] = {}
    status: str = ""
    """What the status comment says meanwhile; for an end, the reason."""
    wake_worker: bool = False
    options: dict[str, Any] = {}
    after: StepName | None = None
    """Under `extends`, the step that this one follows."""
    before: StepName | None = None
    """Under `extends`, the step that this one precedes, on every way to it."""

    sends: Several[str] = []
    """The documents that a function is given."""

    access: AnyCase[Literal["read", "write"]] = "read"
    returns: AnyCase[str] = "work"
    fields: dict[Word, AnswerField] = {}
    """What `returns: answer` consists of. The choices of a field named `outcome` are the step's outcomes."""
    session: StepName = "main"
    model: str | None = None
    tools: Several[str] | None = None
    mcp_servers: dict[Word, McpServer] = {}
    budget_usd: float | None = Field(None, gt=0)
    briefings: Several[str] | None = None
    merge_base: bool = False

    approved_by: ApprovedBy | None = None
    events: Routes = {}
    shows: str | None = None
    """The document that a gate puts up for approval."""
    says: str = ""
    optional: bool = False
    """A repository may turn this gate off."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"a step has exactly one of these keys: {', '.join(KINDS)}")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def waits(self) -> bool:
        return self.kind not in ("action", "function", "end")

    @property
    def listens_for(self) -> Routes:
        return self.wait or self.events


class Workflow(Section):
    name: WorkflowName
    extends: WorkflowName | None = None
    """The workflow that this one changes. Under another name, it stands in for that one wherever it is enabled."""
    without: Several[StepName] = []
    """Under `extends`, the steps to leave out."""
    title: str = ""
    """For a run that is about no issue or pull request: its title, which its branch and pull request take."""
    enabled: bool = True
    """A repository's `.smithy/config.yml` may say otherwise."""
    repositories: Several[str] = ["*"]
    """Names or patterns. Elsewhere it never runs."""
    options: dict[str, Any] = {}
    """Values for prompts and texts, which a repository may set otherwise."""
    actor: ActorName
    starts_when: Several[AnyCase[EventKind]] = Field(min_length=1)
    matching: Several[str] = []
    """Patterns for the label, the branch or the comment that starts it."""
    started_by: AnyCase[Literal["writers", "anyone"]] = "writers"
    only_if: Several[str] = []
    cancels_when: Several[AnyCase[EventKind]] = []
    at_any_wait: Routes = {}
    role: str | None = None
    """The file that tells the agent who it is."""
    opening: str | None = None
    """The file that begins each of its sessions."""
    briefings: Several[str] = []
    approved_by: ApprovedBy = ApprovedBy()
    """For gates that name no way of their own, and for those that a limit opens."""
    steps: dict[StepName, Step] = Field(min_length=1, max_length=100)

    def routes(self, name: str) -> dict[str, str]:
        """Where each outcome of a step leads."""
        step = self.steps[name]
        if step.end:
            return {}
        below = next(iter(list(self.steps)[list(self.steps).index(name) + 1 :]), None)
        onward = None if step.wait else step.then or below
        events = {**step.listens_for, **(self.at_any_wait if step.waits else {})}
        return ({DONE: onward} if onward else {}) | step.outcomes | {str(kind): to for kind, to in events.items()}

    def awaits(self, step: str, event: Event) -> bool:
        is_command = event.comment and self.is_command(event.comment.text)
        return event.kind in self.steps[step].listens_for and not is_command

    def is_command(self, text: str) -> bool:
        ways = [self.approved_by, *(step.approved_by for step in self.steps.values() if step.approved_by)]
        return any(way.is_command(text) for way in ways)
