import type { ComponentType } from "preact";
import { get, type Entry, type Run, type Session } from "../api";
import { useFeed, useLoaded, useOnChange } from "../loading";
import { Badge, Card, Link, When } from "../parts/basics";
import { Controls, Stage } from "../parts/Controls";
import { Await, Empty } from "../parts/states";
import { Timeline } from "../parts/Timeline";
import { Workflow } from "../parts/Workflow";
import { linkTo, useTitle } from "../place";
import { ago, dollars, subjectOf } from "../words";

export interface PanelProps {
  run: Run;
  /** The whole timeline so far. */
  entries: Entry[];
  session: Session;
  /** Reads the run and its timeline again. */
  refresh(): void;
}

/** Each file in panels/ exports these two. A panel that has nothing to show for a run returns null. */
interface PanelFile {
  order: number;
  Panel: ComponentType<PanelProps>;
}

const PANELS = Object.values(import.meta.glob<PanelFile>("../panels/*.tsx", { eager: true })).sort(
  (a, b) => a.order - b.order,
);

export function RunPage({ id, session }: { id: string; session: Session }) {
  const loaded = useLoaded(id, () => get<Run>(`/runs/${id}`), 3);
  const seconds = loaded.value?.ended_at ? 5 : 1;
  const timeline = useFeed<Entry>(`/runs/${id}/timeline`, "entries", (entry) => entry.seq, seconds);
  useOnChange(timeline.value?.length, loaded.refresh);
  useOnChange(loaded.value?.attempt, timeline.refresh);
  useTitle(loaded.value?.title ?? "Run");

  function refresh() {
    loaded.refresh();
    timeline.refresh();
  }

  function page(run: Run) {
    const props = { run, entries: timeline.value ?? [], session, refresh };
    return (
      <div class="page run">
        <header class="heading">
          <div>
            <h1>{run.title}</h1>
            <Facts run={run} />
          </div>
          <Controls {...props} />
        </header>
        <Stage {...props} />
        <div class="columns">
          <div class="panels">
            {PANELS.map(({ Panel }, index) => (
              <Panel key={`${run.attempt}/${index}`} {...props} />
            ))}
          </div>
          <Card title="Timeline">
            <Await loaded={timeline}>{(entries) => <Timeline entries={entries} />}</Await>
          </Card>
          <Workflow run={run} />
        </div>
      </div>
    );
  }

  if (loaded.error?.status === 404) {
    return (
      <Empty title="There is no such run">
        <a href="#/">See all runs</a>
      </Empty>
    );
  }
  return <Await loaded={loaded}>{page}</Await>;
}

function Facts({ run }: { run: Run }) {
  return (
    <p class="facts">
      <Badge status={run.status} />
      <span>
        <Link to={run.url}>{subjectOf(run)}</Link>
      </span>
      {run.pull_url && <Link to={run.pull_url}>Pull request</Link>}
      <a href={linkTo("/", { workflow: run.workflow })}>{run.workflow}</a>
      {run.attempt > 1 && <span>Attempt {run.attempt}</span>}
      <span>
        Started <When at={run.started_at} as={ago} />
      </span>
      <span>{dollars(run.cost_usd)}</span>
    </p>
  );
}
