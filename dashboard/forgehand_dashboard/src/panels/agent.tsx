/** The agent's transcript as it grows, and the chat of whoever has taken over. */

import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Entry } from "../api";
import { keepHolding } from "../holding";
import { useAction, useFeed, useOnChange } from "../loading";
import type { PanelProps } from "../pages/RunPage";
import { Card, Following } from "../parts/basics";
import { Markdown } from "../parts/Markdown";
import { Await, Empty, Refusal } from "../parts/states";

export const order = 90;

interface Line {
  kind: "prompt" | "text" | "tool" | "tool_result" | "note";
  text: string;
  tool: string;
}

interface Batch {
  place: string;
  job: string;
  lines: Line[];
}

/** Something said, or what was done between two things said. */
type Passage = { message: Entry } | { text: string } | { folded: Line[] };

const SHOWN = 100;

export function Panel(props: PanelProps) {
  const { run, entries, session } = props;
  const results = new Map(entries.filter((e) => e.name === "job.finished").map((e) => [e.data.job, e]));
  const messages = entries.filter((entry) => entry.name === "takeover.message");
  const current = messages.filter((message) => message.attempt === run.attempt && !run.ended_at);
  const answering = current.some((message) => !results.has(message.data.job));
  const live = run.status === "working" || answering;
  const feed = useFeed<Batch>(`/runs/${run.id}/transcript`, "batches", (batch) => batch.place, live ? 1 : Infinity);
  useOnChange(`${live} ${entries.length}`, feed.refresh);
  const [shown, setShown] = useState(SHOWN);
  const last = results.get(current.at(-1)?.data.job);

  function transcript(batches: Batch[]) {
    const passages = passagesOf(batches, messages);
    if (!passages.length) return <Empty title="No transcript">The agent's words and tool calls appear here.</Empty>;
    const first = Math.max(0, passages.length - shown);
    return (
      <Following label="Transcript">
        {first > 0 && (
          <button class="more" onClick={() => setShown(shown + 5 * SHOWN)}>
            Show earlier
          </button>
        )}
        <div class="transcript">
          {passages.slice(first).map((passage, index) => (
            <Said key={first + index} passage={passage} />
          ))}
        </div>
      </Following>
    );
  }

  return (
    <Card title="Agent" tools={live && <span class="badge working">{answering ? "Answering" : "Live"}</span>}>
      <Await loaded={feed}>{transcript}</Await>
      {run.takeover && last && <Trouble result={last} />}
      {run.takeover?.holder === session.user && <Chat {...props} />}
    </Card>
  );
}

/** A person's message stands where its prompt does, or at the end while it is queued. */
function passagesOf(batches: Batch[], messages: Entry[]): Passage[] {
  const queued = new Map(messages.map((message) => [message.data.job, message]));
  const passages: Passage[] = [];
  for (const { job, lines } of batches) {
    for (const line of lines) {
      const [last, message] = [passages.at(-1), queued.get(job)];
      queued.delete(job);
      if (message) passages.push({ message });
      if (line.kind === "text") passages.push({ text: line.text });
      else if (message && line.kind === "prompt") continue;
      else if (last && "folded" in last && isTool(line) && isTool(last.folded[0]) && !message) last.folded.push(line);
      else passages.push({ folded: [line] });
    }
  }
  return [...passages, ...[...queued.values()].map((message) => ({ message }))];
}

const isTool = (line: Line) => line.kind.startsWith("tool");

function Said({ passage }: { passage: Passage }) {
  const [open, setOpen] = useState(false);
  if ("text" in passage) return <Markdown text={passage.text} />;
  if ("message" in passage) {
    return (
      <p class="message">
        <small>{passage.message.by}</small>
        {passage.message.text}
      </p>
    );
  }
  const [label, gist] = summaryOf(passage.folded);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="line">
        <strong>{label}</strong> {gist}
      </summary>
      {open && passage.folded.map((line) => <pre class={line.kind}>{`${line.tool} ${line.text}`.trim()}</pre>)}
    </details>
  );
}

function summaryOf(lines: Line[]): [label: string, gist: string] {
  const calls = lines.filter((line) => line.kind === "tool");
  if (!calls.length) return [lines[0].kind === "prompt" ? "Prompt" : "Output", lines[0].text.slice(0, 200)];
  const gists = calls.slice(0, 8).map(({ tool, text }) => [tool, /: "(.{0,120}?)",?$/m.exec(text)?.[1] ?? ""]);
  if (calls.length === 1) return [gists[0][0], gists[0][1]];
  return [`${calls.length} tool calls`, gists.map((gist) => gist.join(" ").trim()).join(" · ")];
}

function Trouble({ result: { data, text } }: { result: Entry }) {
  const words = data.status === "done" ? text : `The agent could not answer (${data.status}). ${text}`;
  return words ? <Refusal error={new Error(words)} /> : null;
}

function Chat({ run, refresh }: PanelProps) {
  const { act, error } = useAction(refresh);
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => box.current!.focus(), []);

  function send(event: Event) {
    event.preventDefault();
    const field = box.current!;
    const text = field.value;
    if (!text.trim()) return;
    act(async () => {
      await call("POST", `/runs/${run.id}/messages`, { text });
      field.value = field.value.replace(text, "");
      keepHolding(run.id);
    });
  }

  return (
    <form class="chat" onSubmit={send}>
      <Refusal error={error} />
      <textarea
        ref={box}
        rows={2}
        aria-label="Message to the agent"
        placeholder="Talk to the agent. Enter sends, Shift+Enter makes a new line."
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)}
      />
      <small class="muted">
        {run.takeover!.may_write ? "What the agent changes is pushed." : "The agent can read the code, not change it."}
      </small>
      <button class="primary">Send</button>
    </form>
  );
}
