/** A story's parts as a graph: the proposed split at first, then how far each part has got. */

import { useState } from "preact/hooks";
import { get, type Status } from "../api";
import { useDocument, useLoaded, useOnChange } from "../loading";
import type { PanelProps } from "../pages/RunPage";
import { Card, Link } from "../parts/basics";
import { Markdown } from "../parts/Markdown";
import { Approval, Outdated } from "../parts/revisions";
import { Await } from "../parts/states";
import { linkTo } from "../place";
import "./story.css";

export const order = 20;

const STATES = {
  blocked: ["queued", "Not begun"],
  working: ["working", "Working"],
  needs_you: ["waiting", "Needs approval"],
  in_review: ["waiting", "In review"],
  ready: ["waiting", "Ready to merge"],
  delivered: ["done", "Delivered"],
  cancelled: ["failed", "Cancelled"],
  failed: ["failed", "Failed"],
  rejected: ["failed", "Rejected"],
} satisfies Record<string, [Status, string]>;

interface Part {
  id: string;
  repository: string;
  title: string;
  depends_on: string[];
  state?: keyof typeof STATES;
  url?: string;
  run?: string | null;
}

interface Split {
  summary: string;
  note: string;
  parts: (Part & { body: string })[];
  contracts: { name: string; text: string }[];
}

const [WIDTH, HEIGHT, ACROSS, DOWN] = [208, 84, 16, 36];

export function Panel(props: PanelProps) {
  const { story, split } = props.run.revisions;
  return story && props.run.gate?.shows !== "split" ? <Progress {...props} /> : split ? <Proposal {...props} /> : null;
}

function Progress({ run }: PanelProps) {
  const path = `/runs/${run.id}/documents/story`;
  const loaded = useLoaded(path, async () => (await get<{ document: { parts: Part[] } }>(path)).document.parts);
  useOnChange(run.revisions.story, loaded.refresh);
  return (
    <Card title="Parts">
      <Await loaded={loaded}>{(parts) => <Graph parts={parts} />}</Await>
    </Card>
  );
}

function Proposal(props: PanelProps) {
  const [revision, setRevision] = useState(props.run.revisions.split);
  const loaded = useDocument<Split>(props.run, "split", revision);
  return (
    <Card title={`Split, revision ${revision}`}>
      <Outdated {...props} document="split" revision={revision} show={setRevision} />
      <Await loaded={loaded}>
        {(split) => (
          <>
            <Graph parts={split!.parts} />
            <div class="body">
              <Markdown text={`${split!.note}\n\n${split!.summary}`} />
              {split!.parts.map((part) => (
                <Folded title={part.title} text={part.body} />
              ))}
              {split!.contracts.map((contract) => (
                <Folded title={`Contract: ${contract.name}`} text={contract.text} />
              ))}
            </div>
            <Approval {...props} document="split" revision={revision} />
          </>
        )}
      </Await>
    </Card>
  );
}

const Folded = ({ title, text }: { title: string; text: string }) => (
  <details>
    <summary>{title}</summary>
    <Markdown text={text} />
  </details>
);

function Graph({ parts }: { parts: Part[] }) {
  const { places, width, height } = layOut(parts);
  const titles = new Map(parts.map((part) => [part.id, part.title]));
  return (
    <div class="story" tabIndex={0} role="group" aria-label="Dependencies, from the top down">
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {parts.flatMap((part) => part.depends_on.map((id) => <path d={arrow(places.get(id)!, places.get(part.id)!)} />))}
        </svg>
        <ol>
          {parts.map((part) => {
            const { x, y } = places.get(part.id)!;
            const [tone, words] = STATES[part.state ?? "blocked"];
            return (
              <li class={tone} style={{ left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}>
                <strong class="line" title={part.title}>
                  <Link to={part.url}>{part.title}</Link>
                </strong>
                <small class="line muted">{part.repository}</small>
                {part.state && <small class="state">{part.run ? <a href={linkTo(`/runs/${part.run}`)}>{words}</a> : words}</small>}
                <span class="unseen">{part.depends_on.map((id) => `After ${titles.get(id)}. `)}</span>
              </li>
            );
          })}
        </ol>
      </div>
    </div>
  );
}

interface Point {
  x: number;
  y: number;
}

/** A row for each depth. The parts come after their dependencies. */
function layOut(parts: Part[]) {
  const depths = new Map<string, number>();
  const rows: string[][] = [];
  for (const { id, depends_on } of parts) {
    const depth = Math.max(0, ...depends_on.map((other) => depths.get(other)! + 1));
    depths.set(id, depth);
    (rows[depth] ??= []).push(id);
  }
  const widest = Math.max(...rows.map((row) => row.length));
  const places = new Map<string, Point>();
  rows.forEach((row, depth) =>
    row.forEach((id, n) => places.set(id, { x: (n + (widest - row.length) / 2) * (WIDTH + ACROSS), y: depth * (HEIGHT + DOWN) })),
  );
  return { places, width: widest * (WIDTH + ACROSS) - ACROSS, height: rows.length * (HEIGHT + DOWN) - DOWN };
}

function arrow(from: Point, to: Point): string {
  const [x1, y1, x2, y2] = [from.x + WIDTH / 2, from.y + HEIGHT, to.x + WIDTH / 2, to.y - 1];
  return `M${x1} ${y1}C${x1} ${y1 + DOWN / 2} ${x2} ${y2 - DOWN} ${x2} ${y2}m-4 -6l4 6l4 -6`;
}
