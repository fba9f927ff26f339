"""What the tests and benchmarks of stories share."""

SPLIT = "Split this story"
REVISE_SPLIT = "Revise your split"


def part(name, repository, *depends_on):
    text = {"title": f"Build the {name}", "body": f"Make the {name} work."}
    return {"id": name, "repository": repository, "depends_on": list(depends_on), **text}


def said(story, words):
    return story.said(words, "coordinator")


def checklist(story, words):
    """Waits until the checklist has these words."""
    return story.repository.until(lambda: [text for text in said(story, "## Parts") if words in text])[0]
