"""What the broker and a worker say to each other. Of the library, the worker imports only this and `pages`."""

from typing import Any, Literal

from pydantic import BaseModel

VERSION = 1
SPARE = "spare-"
"""Begins the name of a worker that has no run yet."""


class Checkout(BaseModel):
    connector: str
    repository: str
    clone_url: str
    base: str
    """The branch that the work starts from and is compared with."""
    ref: str | None = None
    """What to check out if it exists, in place of the base."""
    push: bool = False
    """Commits go to `ref`, and nowhere else."""

    @property
    def folder(self) -> str:
        return f"{self.connector}+{self.repository.lower().replace('/', '+')}"


class Turn(BaseModel):
    session: str
    model: str
    role: str
    """Added to the harness's system prompt."""
    opening: str = ""
    """Said once, when the session is new."""
    prompt: str
    output_schema: dict[str, Any] | None = None
    tools: list[str] | None = None
    mcp_servers: dict[str, Any] = {}
    briefings: dict[str, Any] = {}
    """What the worker adds from the checkouts: by the briefing's name, its options."""


class Rules(BaseModel):
    """How work is checked before it is pushed."""

    author: str = "forgehand"
    commit_message: str = "Apply the remaining changes"
    setup: list[str] = []
    verify: list[str] = []
    repairs: int = 0
    allow_ci_changes: bool = False
    markdown_only: bool = False
    merge_base: bool = False
    """Merge the base first, and do nothing at all unless that conflicts."""


class Job(BaseModel):
    """Turns, a command or a survey. Several turns run side by side, and only in a checkout that is not pushed."""

    version: int = VERSION
    id: str
    checkout: Checkout
    beside: list[Checkout] = []
    """Other repositories, to be read."""
    files: list[str] = []
    """Stored files that the agent may read."""
    turns: list[Turn] = []
    command: str | None = None
    survey: str | None = None
    options: dict[str, Any] = {}
    rules: Rules = Rules()
    seconds: int
    stall_seconds: int
    budget_usd: float


class Ran(BaseModel):
    command: str
    passed: bool
    output: str


class Result(BaseModel):
    status: Literal["done", "failed", "interrupted", "over_budget", "model_unavailable"] = "done"
    problem: str = ""
    outputs: list[Any] = []
    """One for each turn, or the survey's. None at all if the merge of the base needed no turn."""
    start: str | None = None
    head: str | None = None
    """The checkout's commit before and after the job."""
    ran: list[Ran] = []
    """The `verify` commands, or the job's own."""
    weakened_tests: list[str] = []
    refused_patch: str = ""
    """Changes to CI definitions that were kept out of the push."""


class Line(BaseModel):
    """A part of the transcript."""

    kind: Literal["prompt", "text", "tool", "tool_result", "note"]
    text: str
    tool: str = ""
    session: str = ""
    at: float


class Hello(BaseModel):
    ticket: str


class Assignment(BaseModel):
    """The name and the ticket under which a spare goes to work. Empty while it is to wait."""

    worker: str = ""
    ticket: str = ""


class ModelAccess(BaseModel):
    provider: str
    base_url: str
    credentials: dict[str, str]
    prices: dict[str, tuple[float, float]]
    region: str = ""
    expires_at: float | None = None


class ModelRequest(BaseModel):
    job: str


class Idle(BaseModel):
    seconds: float


class Next(BaseModel):
    job: Job | None = None
    model: ModelAccess | None = None
    retire: bool = False


class Progress(BaseModel):
    job: str
    batch: int
    lines: list[Line]
    cost_usd: float
    """Of this worker so far, so that a repeated report counts once."""


class Orders(BaseModel):
    interrupt: bool = False
    left_usd: float | None = None


class Finished(BaseModel):
    progress: Progress
    result: Result


class GitRequest(BaseModel):
    job: str
    folder: str
    write: bool


class LinkRequest(BaseModel):
    name: str
    write: bool


class Grant(BaseModel):
    """An Authorization header for git, or a presigned address."""

    value: str
