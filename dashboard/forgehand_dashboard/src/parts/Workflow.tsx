/** The steps in a column, with an arc for each jump. The current step and its ways out are lit. */

import { get, type Run } from "../api";
import { useLoaded } from "../loading";
import { Card } from "./basics";
import { Await } from "./states";

interface Step {
  name: string;
  kind: string;
  routes: Record<string, string>;
}

const ROW = 26;
const AXIS = 52;

export function Workflow({ run }: { run: Run }) {
  const loaded = useLoaded(run.workflow, () => get<{ steps: Step[] }>(`/workflows/${run.workflow}`));
  return (
    <Card title="Workflow">
      <Await loaded={loaded}>
        {({ steps }) => (
          <div class={`flow ${run.status}`}>
            <Arcs steps={steps} current={run.ended_at ? null : run.step} />
            <ol>
              {steps.map(({ name, kind, routes }) => (
                <li
                  class={`kind-${kind} ${run.trail.includes(name) ? "visited" : ""}`}
                  aria-current={name === run.step ? "step" : undefined}
                  title={Object.entries(routes)
                    .map((route) => route.join(" → "))
                    .join("\n")}
                >
                  <span class="line">{name}</span>
                  {kind !== "action" && <small>{kind}</small>}
                </li>
              ))}
            </ol>
          </div>
        )}
      </Await>
    </Card>
  );
}

function Arcs({ steps, current }: { steps: Step[]; current: string | null }) {
  const heightOf = (name: string) => (steps.findIndex((step) => step.name === name) + 0.5) * ROW;
  const arcs = steps.flatMap(({ name, routes }) =>
    [...new Set(Object.values(routes))].map((target) => {
      const [from, to] = [heightOf(name), heightOf(target)];
      const bend = AXIS - (to - from === ROW ? 0 : Math.min(62, 4 * Math.sqrt(Math.abs(to - from)) - 6));
      return { lit: name === current, path: `M${AXIS} ${from}C${bend} ${from} ${bend} ${to} ${AXIS} ${to}` };
    }),
  );
  return (
    <svg width={AXIS + 2} height={steps.length * ROW} aria-hidden="true">
      {arcs
        .sort((a, b) => Number(a.lit) - Number(b.lit))
        .map(({ lit, path }) => (
          <path class={lit ? "lit" : ""} d={path} />
        ))}
    </svg>
  );
}
