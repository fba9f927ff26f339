"""What a reviewer does between reviews. Much on a pull request is not meant for it, so it keeps its own count."""

from forgehand.actions import action
from forgehand.actions.issue import latest_comments
from forgehand.actions.pull import post_answers
from forgehand.actions.review import trusted
from forgehand.events import Comment, Event
from forgehand.routing.triggers import meaning
from forgehand.steps.visit import Visit

_MOST_QUESTIONS = 30


@action("done", "replied", "asked")
def attend(visit: Visit) -> str:
    """Keeps the document `questions` if there are replies to answer; otherwise tells whether a review is asked for."""
    memo = visit.run.memo
    answered_to, reviewed_to = memo.get("answered_to", 0), memo.get("reviewed_to", 0)
    entries = visit.instance.timeline.after(visit.run.id, min(answered_to, reviewed_to))
    news = visit.events_in(entries)
    threaded = any(event.comment and event.comment.thread for event in news.values())
    comments = visit.forge.comments(visit.run.subject) if threaded else []
    replies = {seq: event for seq, event in news.items() if _is_reply(visit, event, comments)}
    requests = {seq: e for seq, e in news.items() if seq > reviewed_to and seq not in replies and _summons(visit, e)}
    # With nothing to review, a mention is a question.
    mentions = {seq: event for seq, event in requests.items() if event.comment}
    mentions = mentions if mentions and _is_all_reviewed(visit) else {}
    if questions := [(seq, event) for seq, event in sorted((replies | mentions).items()) if seq > answered_to]:
        _keep(visit, questions[:_MOST_QUESTIONS], comments)
        return "replied"
    if requests.keys() - mentions.keys():
        return "asked"
    if entries:
        visit.remember(answered_to=entries[-1].seq, reviewed_to=entries[-1].seq)
    return "done"


@action()
def answer(visit: Visit) -> None:
    """A person always gets an answer, and a bot only if the agent had one for it."""
    questions, work = visit.documents["questions"], visit.documents["replies"]
    due = {*questions["by_people"], *(reply["id"] for reply in work["replies"] if reply["text"].strip())}
    post_answers(visit, work | {"comments": [c for c in questions["comments"] if c["id"] in due]}, summarize=False)
    visit.remember(answered_to=questions["last"])


def _is_reply(visit: Visit, event: Event, comments: list[Comment]) -> bool:
    """Another bot gets one answer in a thread, or the two would talk until a limit stopped them."""
    thread = event.comment and event.comment.thread
    own = [c for c in comments if thread and c.thread == thread and c.author.id == visit.forge.account().id]
    return any(comment.order < event.order for comment in own) and (event.by_person or len(own) == 1)


def _summons(visit: Visit, event: Event) -> bool:
    connector = visit.instance.settings.connectors[event.subject.connector]
    return "pull.review_requested" in meaning(event, visit.workflow, connector)


def _is_all_reviewed(visit: Visit) -> bool:
    reviewed = visit.documents["reviewed"]
    return bool(reviewed["whole"] and reviewed["head"] == visit.forge.pull(visit.run.subject).head)


def _keep(visit: Visit, questions: list[tuple[int, Event]], comments: list[Comment]) -> None:
    asked = {event.comment.id: event.comment for _, event in questions if event.comment}
    threads = {comment.thread for comment in asked.values()}
    before = [c for c in comments or visit.forge.comments(visit.run.subject) if c.id not in asked]
    around = trusted(visit, [comment for comment in before if None in threads or comment.thread in threads])
    document = {
        "comments": [comment.model_dump() for comment in asked.values()],
        "before": [comment.model_dump() for comment in latest_comments(around)],
        "by_people": [event.comment.id for _, event in questions if event.comment and event.by_person],
        "last": questions[-1][0],
    }
    visit.keep("questions", document)
