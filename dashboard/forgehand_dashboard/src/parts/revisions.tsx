/** For a panel whose document can be approved. A new revision never replaces the one that somebody is reading. */

import type { PanelProps } from "../pages/RunPage";
import { Approve } from "./Controls";

interface Reading extends PanelProps {
  document: string;
  /** The revision on screen. */
  revision: number;
}

export function Outdated({ run, document, revision, show }: Reading & { show(revision: number): void }) {
  const latest = run.revisions[document];
  if (revision >= latest) return null;
  return (
    <p class="notice waiting" role="status">
      This is not the latest {document}.
      <button onClick={() => show(latest)}>Show revision {latest}</button>
    </p>
  );
}

export function Approval(props: Reading) {
  const { gate } = props.run;
  if (gate?.shows !== props.document) return null;
  return (
    <footer>
      <span class="muted">To ask for changes, comment on the issue.</span>
      <Approve key={gate.id} {...props} label={`Approve revision ${props.revision}`} />
    </footer>
  );
}
