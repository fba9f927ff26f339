/** Approve, take over and cancel. */

import { useRef } from "preact/hooks";
import { call } from "../api";
import { handBack, takeOver } from "../holding";
import { useAction } from "../loading";
import type { PanelProps } from "../pages/RunPage";
import { Sentence } from "./Markdown";
import { Refusal } from "./states";

export function Controls({ run, session, refresh }: PanelProps) {
  const { act, error } = useAction(refresh);
  const question = useRef<HTMLDialogElement>(null);
  if (run.ended_at || !session.operator) return null;
  return (
    <div class="controls">
      {run.takeover?.holder === session.user ? (
        <button class="primary" onClick={() => act(() => handBack(run.id))}>
          Hand back
        </button>
      ) : (
        <button disabled={Boolean(run.takeover)} onClick={() => act(() => takeOver(run.id))}>
          Take over
        </button>
      )}
      <button class="danger" onClick={() => question.current!.showModal()}>
        Cancel run
      </button>
      <Refusal error={error} />
      <dialog ref={question} aria-labelledby="cancel-question">
        <form method="dialog">
          <h2 id="cancel-question">Cancel this run?</h2>
          <p>The agent stops. The history stays, and so does what was pushed. Assigning the issue again starts over.</p>
          <div class="controls">
            <button>Keep it</button>
            <button class="danger" onClick={() => act(() => call("POST", `/runs/${run.id}/cancel`))}>
              Yes, cancel
            </button>
          </div>
        </form>
      </dialog>
    </div>
  );
}

/** These are approved in their own panels, which know the revision that is on screen. */
const IN_PANELS = ["plan", "split"];

export function Stage(props: PanelProps) {
  const { run } = props;
  return (
    <div class={`notice stage ${run.status}`}>
      <span role="status">
        <Sentence text={run.stage || `At the step \`${run.step}\`.`} />
      </span>
      {run.gate && !IN_PANELS.includes(run.gate.shows ?? "") && <Approve key={run.gate.id} {...props} label={`Approve: ${run.gate.name}`} />}
    </div>
  );
}

export function Approve({ run, entries, session, refresh, label, revision }: PanelProps & Approving) {
  const { act, error } = useAction(refresh);
  const gate = run.gate!;
  const given = entries.findLast((entry) => entry.name === "gate.approved" && gate.id === `${entry.attempt}/${entry.text}`);
  if (given) return <span class="muted">Approved by {given.by}</span>;
  if (!session.operator) return null;
  const seen = { gate: gate.id, revision: revision ?? gate.revision };
  return (
    <>
      <button
        class="primary"
        disabled={seen.revision !== gate.revision}
        onClick={() => act(() => call("POST", `/runs/${run.id}/approve`, seen))}
      >
        {label}
      </button>
      <Refusal error={error} />
    </>
  );
}

interface Approving {
  label: string;
  /** The revision on screen. */
  revision?: number;
}
