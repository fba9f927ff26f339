"""What people with write access said about a pull request."""

import re

from forgehand.events import Comment
from forgehand.forges.forge import Forge
from forgehand.instance import Instance
from forgehand.routing.trust import Trust
from forgehand.subjects import Subject

_PLEASANTRY = re.compile(
    "1|again|approved?|continue|done|fixed|good|great|it|lgtm|looks|me|merging|nice|ok|please|review|ship|thanks?|to"
    "|work|you"
)


def feedback_on(instance: Instance, forge: Forge, pull: Subject) -> list[Comment]:
    trust = Trust(instance, pull)
    said = (comment for comment in forge.comments(pull) if says_something(comment.text))
    return [c.clipped() for c in said if trust.is_person(c.author) and not trust.objection(c.author)]


def says_something(text: str) -> bool:
    """A mere "LGTM, thanks" is not worth a container."""
    return not all(map(_PLEASANTRY.fullmatch, re.findall(r"\w+", re.sub(r"@[\w-]+", "", text.lower()))))
