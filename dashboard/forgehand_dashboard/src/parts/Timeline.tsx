import { useState } from "preact/hooks";
import type { Entry } from "../api";
import { capital, clock } from "../words";
import { Following, Link, When } from "./basics";
import { Empty } from "./states";

const SHOWN = 200;

/** Any other entry is called by its name. */
const TITLES: Record<string, (data: Entry["data"]) => string> = {
  "step.entered": (data) => `${data.step}`,
  "document.written": (data) => `${capital(`${data.document}`)} written, revision ${data.revision}`,
  "gate.opened": (data) => `Asked for approval: ${data.gate}`,
  "gate.approved": () => "Approved",
  "gate.approval_void": () => "Approval came too late",
  "gate.released": (data) => `Gate passed: ${data.gate}`,
  "job.finished": (data) => capital(`${data.kind ?? "job"} ${data.status}`).replaceAll("_", " "),
  "takeover.taken": () => "Taken over",
  "takeover.released": () => "Handed back",
  "takeover.lapsed": () => "Control lapsed",
  "takeover.message": () => "Message to the agent",
  "ci.changed": () => "CI changed",
};

function titleOf({ name, data }: Entry): string {
  return TITLES[name]?.(data) ?? capital(name.replace(/^pull\./, "pull request.").replace(/[._]/g, " "));
}

function toneOf({ name, kind, note }: Entry): string {
  if (note?.startsWith("Ignored")) return "cancelled";
  if (name.startsWith("run.")) return name.slice(4);
  if (name.startsWith("takeover.")) return "paused";
  if (name.startsWith("gate.")) return ["gate.opened", "gate.approval_void"].includes(name) ? "waiting" : "done";
  if (name === "worker.lost") return "failed";
  return kind === "event" ? "working" : name === "step.entered" ? "step" : "cancelled";
}

export function Timeline({ entries }: { entries: Entry[] }) {
  const [shown, setShown] = useState(SHOWN);
  if (!entries.length) return <Empty title="Nothing has happened yet" />;
  const first = Math.max(0, entries.length - shown);
  return (
    <Following label="Events and milestones">
      {first > 0 && (
        <button class="more" onClick={() => setShown(shown + 5 * SHOWN)}>
          Show earlier entries ({first})
        </button>
      )}
      <ol class="timeline">
        {entries.slice(first).map((entry, index) => (
          <Item key={entry.seq} entry={entry} restarts={entry.attempt > (entries[first + index - 1]?.attempt ?? 1)} />
        ))}
      </ol>
    </Following>
  );
}

function Item({ entry, restarts }: { entry: Entry; restarts: boolean }) {
  return (
    <>
      {restarts && <li class="attempt">Attempt {entry.attempt}</li>}
      <li class={toneOf(entry)}>
        <When at={entry.at} as={clock} />
        <span class="title">
          <Link to={entry.data.url}>{titleOf(entry)}</Link>
        </span>
        {entry.by && <span class="muted"> · {entry.by}</span>}
        {entry.text && entry.name !== "gate.approved" && <Said text={entry.text} />}
        {entry.note && <p class="note">{entry.note}</p>}
      </li>
    </>
  );
}

function Said({ text }: { text: string }) {
  const [whole, setWhole] = useState(text.length < 240);
  return (
    <p class="said">
      {whole ? text : `${text.slice(0, 200)}… `}
      {whole || (
        <button class="plain" onClick={() => setWhole(true)}>
          more
        </button>
      )}
    </p>
  );
}
