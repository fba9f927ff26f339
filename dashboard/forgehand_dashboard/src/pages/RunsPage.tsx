import { useEffect, useRef, useState } from "preact/hooks";
import { get, STATUSES, type Query, type Run, type Session } from "../api";
import { useLoaded, useOnChange } from "../loading";
import { Badge, When } from "../parts/basics";
import { Sentence } from "../parts/Markdown";
import { Await, Empty } from "../parts/states";
import { linkTo, useTitle } from "../place";
import { ago, capital, dollars, subjectOf } from "../words";

interface Found {
  runs: Run[];
  next: string | null;
}

const PAGE = 50;
const SECONDS = 5;
const FAILURES_SHOWN_SECONDS = 86400;
const CARDS = 6;

async function find(query: Query, pages: number): Promise<Found> {
  const found: Found = { runs: [], next: null };
  do {
    const page = await get<Found>("/runs", { ...query, next: found.next });
    found.runs.push(...page.runs);
    found.next = page.next;
  } while (found.next && --pages);
  return found;
}

export function RunsPage({ query, session }: { query: Record<string, string>; session: Session }) {
  const { q, status, workflow, repository } = query;
  const filters = { q, status, workflow, repository };
  const key = JSON.stringify(filters);
  const [pages, setPages] = useState(1);
  const list = useLoaded(key, () => find({ ...filters, limit: PAGE }, pages), SECONDS);
  const current = useLoaded("current", currentRuns, SECONDS);
  useOnChange(key, () => setPages(1));
  useOnChange(pages, list.refresh);
  const filtered = Object.values(filters).some(Boolean);

  return (
    <div class="page">
      <h1 class="unseen">Runs</h1>
      <NeedsYou runs={current.value} user={session.user} />
      <section aria-labelledby="all-runs">
        <h2 id="all-runs">All runs</h2>
        <Filters filters={filters} session={session} runs={current.value ?? []} />
        <Await loaded={list}>
          {({ runs, next }) => (
            <div class="card">
              {runs.length > 0 ? (
                <ul class="runs">
                  {runs.map((run) => (
                    <Row key={run.id} run={run} />
                  ))}
                </ul>
              ) : filtered ? (
                <Empty title={next ? "None of the recent runs matches" : "No run matches"}>
                  <a href="#/">Clear the filters</a>
                </Empty>
              ) : (
                <Empty title="No runs yet">Assign an issue to one of your agents, and its run appears here.</Empty>
              )}
              {next && (
                <button class="more" onClick={() => setPages(pages + 1)}>
                  {filtered ? "Search older runs" : "Show older runs"}
                </button>
              )}
            </div>
          )}
        </Await>
      </section>
    </div>
  );
}

/** Every open run, and the newest that have ended. */
async function currentRuns(): Promise<Run[]> {
  const [open, newest] = await Promise.all([find({ status: "open", limit: 500 }, Infinity), find({}, 1)]);
  return [...open.runs, ...newest.runs.filter((run) => run.ended_at)];
}

/** What a person should do about the run, and how soon among the others. */
function needOf(run: Run, user: string): [rank: number, words: string] | null {
  if (run.takeover) return run.takeover.holder === user ? [0, "You are in control"] : null;
  if (run.gate) return [1, `Approval: ${run.gate.name}`];
  if (run.status === "failed" && run.ended_at! > Date.now() / 1000 - FAILURES_SHOWN_SECONDS) return [2, "Failed"];
  return run.status === "waiting" && run.pull_url ? [3, "Review"] : null;
}

function NeedsYou({ runs, user }: { runs?: Run[]; user: string }) {
  const [all, setAll] = useState(false);
  const needs = (runs ?? [])
    .flatMap((run) => {
      const need = needOf(run, user);
      return need ? [{ run, rank: need[0], words: need[1] }] : [];
    })
    .sort((a, b) => a.rank - b.rank);
  useTitle(needs.length ? `(${needs.length}) Runs` : "Runs");
  return (
    <section aria-labelledby="needs-you">
      <h2 id="needs-you">Needs you {needs.length > 0 && <span class="count">{needs.length}</span>}</h2>
      {runs && !needs.length && <p class="calm">Nothing is waiting for a person.</p>}
      <div class="needs">
        {needs.slice(0, all ? undefined : CARDS).map(({ run, rank, words }) => (
          <a key={run.id} class={`card need ${rank === 3 ? "working" : run.status}`} href={linkTo(`/runs/${run.id}`)}>
            <span class="ask">{words}</span>
            <strong class="line">{run.title}</strong>
            <span class="muted line">
              <Sentence text={run.stage} />
            </span>
            <small class="muted line">{subjectOf(run)}</small>
          </a>
        ))}
      </div>
      {!all && needs.length > CARDS && (
        <button class="more" onClick={() => setAll(true)}>
          Show all {needs.length}
        </button>
      )}
    </section>
  );
}

function Filters({ filters, session, runs }: { filters: Record<string, string>; session: Session; runs: Run[] }) {
  const search = useRef<HTMLInputElement>(null);
  const typing = useRef(0);
  const set = (name: string, value: string) => location.replace(linkTo("/", { ...filters, [name]: value }));

  useEffect(() => {
    if (document.activeElement !== search.current) search.current!.value = filters.q ?? "";
  }, [filters.q]);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent) {
      if (event.key !== "/" || event.target === search.current) return;
      event.preventDefault();
      search.current!.focus();
    }
    addEventListener("keydown", focusOnSlash);
    return () => {
      removeEventListener("keydown", focusOnSlash);
      clearTimeout(typing.current);
    };
  }, []);

  function onInput() {
    clearTimeout(typing.current);
    typing.current = setTimeout(() => set("q", search.current!.value), 200);
  }

  const choice = (name: string, values: readonly string[], show = String as (value: string) => string) => (
    <select aria-label={capital(name)} value={filters[name] ?? ""} onChange={(e) => set(name, e.currentTarget.value)}>
      <option value="">Any {name}</option>
      {[...new Set([...values, filters[name]])].filter(Boolean).map((value) => (
        <option value={value}>{show(value)}</option>
      ))}
    </select>
  );

  return (
    <div class="filters" role="search">
      <input ref={search} type="search" aria-label="Search" placeholder="Search ( / )" maxLength={200} onInput={onInput} />
      {choice("status", ["open", ...STATUSES], capital)}
      {choice("repository", runs.map((run) => run.repository).sort())}
      {choice("workflow", session.workflows)}
    </div>
  );
}

function Row({ run }: { run: Run }) {
  return (
    <li>
      <a href={linkTo(`/runs/${run.id}`)}>
        <Badge status={run.status} />
        <span class="what">
          <strong class="line">{run.title}</strong>
          <small class="muted line">
            {subjectOf(run)} · {run.workflow}
            {run.attempt > 1 && ` · attempt ${run.attempt}`}
          </small>
        </span>
        <span class="wide line">{run.ended_at ? "" : <code>{run.step}</code>}</span>
        <span class="wide figure">{dollars(run.cost_usd)}</span>
        <span class="muted figure">
          <When at={run.started_at} as={ago} />
        </span>
      </a>
    </li>
  );
}
