/** The plan, its earlier revisions, and what changed between two. */

import { diffLines, diffWordsWithSpace, type Change } from "diff";
import { useMemo, useState } from "preact/hooks";
import type { Run } from "../api";
import { useDocument } from "../loading";
import type { PanelProps } from "../pages/RunPage";
import { Card } from "../parts/basics";
import { Markdown } from "../parts/Markdown";
import { Approval, Outdated } from "../parts/revisions";
import { Await } from "../parts/states";

export const order = 10;

interface Plan {
  plan: string;
  open_questions: string[];
  note: string;
}

export const Panel = (props: PanelProps) => (props.run.revisions.plan ? <Plans {...props} /> : null);

function Plans(props: PanelProps) {
  const { run } = props;
  const latest = run.revisions.plan;
  const [revision, setRevision] = useState(latest);
  const [comparing, setComparing] = useState(false);
  const loaded = useDocument<Plan>(run, "plan", revision);
  const tools = latest > 1 && (
    <>
      <select aria-label="Revision" value={revision} onChange={(event) => setRevision(+event.currentTarget.value)}>
        {Array.from({ length: latest }, (_, index) => (
          <option value={latest - index}>Revision {latest - index}</option>
        ))}
      </select>
      <button aria-pressed={comparing && revision > 1} disabled={revision === 1} onClick={() => setComparing(!comparing)}>
        Changes
      </button>
    </>
  );
  return (
    <Card title="Plan" tools={tools}>
      <Outdated {...props} document="plan" revision={revision} show={setRevision} />
      <Await loaded={loaded}>
        {(plan) => (
          <>
            <div class={run.gate ? "body" : "body short"} tabIndex={0} role="group" aria-label={`Revision ${revision}`}>
              {plan!.note && (
                <blockquote>
                  <Markdown text={plan!.note} />
                </blockquote>
              )}
              {comparing && revision > 1 ? (
                <Changes run={run} from={revision - 1} to={plan!} />
              ) : (
                <Markdown text={textOf(plan!)} />
              )}
            </div>
            <Approval {...props} document="plan" revision={revision} />
          </>
        )}
      </Await>
    </Card>
  );
}

function textOf({ plan, open_questions }: Plan): string {
  const questions = open_questions.map((question, index) => `${index + 1}. ${question}`).join("\n");
  return questions ? `${plan}\n\n## Open questions\n\n${questions}\n` : `${plan}\n`;
}

function Changes({ run, from, to }: { run: Run; from: number; to: Plan }) {
  const earlier = useDocument<Plan>(run, "plan", from);
  return <Await loaded={earlier}>{(plan) => <Difference before={textOf(plan!)} after={textOf(to)} />}</Await>;
}

function Difference({ before, after }: { before: string; after: string }) {
  // By words unless a long plan was rewritten, which would take seconds and be unreadable.
  const changes: Change[] = useMemo(
    () => diffWordsWithSpace(before, after, { maxEditLength: 400 }) ?? diffLines(before, after),
    [before, after],
  );
  return (
    <pre class="changes">
      {changes.map(({ added, removed, value }) => (added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value))}
    </pre>
  );
}
