"""Indexing and searching 2,000 pages, beside what an agent would do without an index: read them all, or grep."""

import asyncio
import itertools
import random
import statistics
import subprocess
import time

from forgehand_cli import children
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.knowledge import tools
from forgehand_worker.knowledge.sources import index_of_commit

PAGES = 2000
SECTIONS = 5
LINES = 6


def timed(act):
    began = time.perf_counter()
    act()
    return time.perf_counter() - began


def bench_knowledge(tmp_path, figure):
    dice = random.Random(1)
    vocabulary = ["".join(dice.choices("etaoinshrdlucmfw", k=dice.randint(3, 9))) for _ in range(20_000)]
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))

    def words(count):
        return " ".join(dice.choices(vocabulary, cum_weights=zipf, k=count))

    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=tmp_path, env=children.environment(), stdout=subprocess.DEVNULL)

    for page in range(PAGES):
        sections = (f"## {words(3)}\n\n" + "\n".join(words(15) for _ in range(LINES)) for _ in range(SECTIONS))
        (tmp_path / f"{page}.md").write_text(f"# {words(2)}\n\n" + "\n\n".join(sections))
    git("init", "-q")
    git("add", ".")
    git("-c", "user.name=a", "-c", "user.email=a@example.invalid", "commit", "-qm", "Start")
    git("repack", "-adq")

    def build():
        return asyncio.run(index_of_commit(Mirror(tmp_path / ".git"), "HEAD"))

    index = build()
    assert len(index.pages) == PAGES
    megabytes = sum(page.stat().st_size for page in tmp_path.glob("*.md")) / 1e6
    reading = min(timed(lambda: git("archive", "HEAD")) for _ in range(5))
    indexing = statistics.median(timed(build) for _ in range(5))
    figure(f"Index {PAGES:,} pages, {megabytes:.1f} MB (beside git archive)", indexing, "s", reading, "under 1 s")

    # Drawn as the text is, so most queries have a word that nearly every section has.
    queries = [words(4) for _ in range(200)]
    searches = sorted(timed(lambda query=query: tools.search(index, query)) * 1000 for query in queries)
    grep = statistics.median(timed(lambda q=q: git("grep", "-ilE", q.replace(" ", "|"))) * 1000 for q in queries[:20])
    figure("Search, median (beside git grep)", statistics.median(searches), "ms", grep, "under 20 ms")
    figure("Search, 95th percentile (beside git grep)", searches[189], "ms", grep, "under 20 ms")
