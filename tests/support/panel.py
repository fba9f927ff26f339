"""Scripts for the autonomous pipeline's roles."""

import re

from forgehand_cli.demo.model import answer

PROPOSE = "Propose what this project needs most"
RANK = "Rank the candidates"


def finding(title, *paths, **more):
    return {"title": title, "reasoning": f"I checked: {title}.", "confidence": 8, "paths": list(paths)} | more


def role_of(request):
    return re.search(r"You are the (Architect|Developer|Product Owner|Security)", request.text)[1]


def round_of(request):
    return int(re.search(r"This is round\s(\d+)", request.prompt)[1])


def candidates_in(request):
    """Ids by title."""
    return {title: id for id, title in re.findall(r'<candidate id="(\w+)"[^>]*>\n(.*)', request.prompt)}


def script(agent, findings, order=None, vote=lambda title: {}):
    """`findings` is by role. `order` gives the titles as a request's role ranks them, and `vote` more fields."""

    def rank(request):
        ids = candidates_in(request)
        titles = [title for title in (order(request) if order else ids) if title in ids]
        reason = f"The {role_of(request)} thinks so."
        return answer(ranking=[{"id": ids[title], "confidence": 9, "reason": reason} | vote(title) for title in titles])

    agent.on(PROPOSE, lambda request: answer(findings=findings.get(role_of(request), [])))
    agent.on(RANK, rank)
