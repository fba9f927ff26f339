/** An autonomous run: what the roles agreed on, how they voted, and how people took their earlier tickets. */

import { get } from "../api";
import { useLoaded, useOnChange } from "../loading";
import type { PanelProps } from "../pages/RunPage";
import { Card, Link } from "../parts/basics";
import { Markdown } from "../parts/Markdown";
import { Await } from "../parts/states";
import { capital } from "../words";
import "./deliberation.css";

export const order = 20;

const TOP = 3;

interface Finding {
  id: string;
  title: string;
  reasoning: string;
  paths: string[];
  proposers: string[];
  confidence: number;
}

type Ballots = Record<string, { id: string; confidence: number; reason: string }[]>;

interface Report {
  roles: { role: string; seated: boolean; note: string; acceptance_rate: number | null; accepted: number; dismissed: number; untouched: number }[];
  candidates: Finding[];
  dropped: { title: string; proposers: string[]; note: string }[];
  rounds: Ballots[];
  verdicts: (Finding & { priority: string; note: string; url: string })[];
  earlier_tickets: { number: number; url: string; title: string; fate: string; reason: string }[];
}

const named = (role: string) => role.split("-").map(capital).join(" ");

export const Panel = (props: PanelProps) => ("history" in props.run.revisions && "project" in props.run.revisions ? <Deliberation {...props} /> : null);

function Deliberation({ run }: PanelProps) {
  const loaded = useLoaded(run.id, () => get<Report>(`/runs/${run.id}/deliberation`));
  useOnChange(JSON.stringify(run.revisions), loaded.refresh);
  return (
    <Await loaded={loaded}>
      {(report) => (
        <>
          {report.verdicts.length > 0 && <Verdicts {...report} />}
          {report.rounds.map((ballots, index) => <Round number={index + 1} ballots={ballots} {...report} />).reverse()}
          {report.candidates.length + report.dropped.length > 0 && <Proposals {...report} />}
          {report.roles.length > 0 && <Roles {...report} />}
          {report.earlier_tickets.length > 0 && <EarlierTickets {...report} />}
        </>
      )}
    </Await>
  );
}

const Verdicts = ({ verdicts }: Report) => (
  <Card title="Agreed findings">
    <ol class="body deliberation">
      {verdicts.map((verdict) => (
        <li>
          <strong>
            <Link to={verdict.url}>{verdict.title}</Link>
          </strong>
          <p class="muted">
            Confidence {verdict.confidence}/10, priority {verdict.priority}. {verdict.note}
          </p>
        </li>
      ))}
    </ol>
  </Card>
);

function Round({ number, ballots, candidates }: Report & { number: number; ballots: Ballots }) {
  const roles = Object.keys(ballots);
  const rank = (role: string, id: string) => ballots[role].findIndex((vote) => vote.id === id) + 1;
  const sum = (id: string) => roles.reduce((total, role) => total + (rank(role, id) || candidates.length), 0);
  const ranked = candidates.filter(({ id }) => roles.some((role) => rank(role, id))).sort((a, b) => sum(a.id) - sum(b.id));
  return (
    <Card title={`Round ${number}`}>
      <div class="body deliberation" tabIndex={0} role="group" aria-label={`Votes of round ${number}`}>
        <table>
          <thead>
            <tr>
              <th>Candidate</th>
              {roles.map((role) => <th class="figure">{named(role)}</th>)}
            </tr>
          </thead>
          <tbody>
            {ranked.map(({ id, title }) => (
              <tr>
                <td>
                  <details>
                    <summary>{title}</summary>
                    {roles.flatMap((role) =>
                      ballots[role].filter((vote) => vote.id === id).map((vote) => (
                        <p class="muted">{named(role)}, confidence {vote.confidence}: {vote.reason}</p>
                      )),
                    )}
                  </details>
                </td>
                {roles.map((role) => rank(role, id)).map((place) => (
                  <td class="figure">{place > 0 && place <= TOP ? <span class="badge done">{place}</span> : place || "–"}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

const Proposals = ({ candidates, dropped }: Report) => (
  <Card title="Proposals">
    <div class="body deliberation">
      {candidates.map(({ id, title, proposers, reasoning, paths }) => (
        <details>
          <summary>
            {title} <span class="muted">{id}, by {proposers.map(named).join(", ")}</span>
          </summary>
          <Markdown text={reasoning} />
          <p>{paths.map((path) => <><code>{path}</code> </>)}</p>
        </details>
      ))}
      {dropped.map(({ title, note }) => (
        <p class="muted">
          Dropped: {title} · {note}
        </p>
      ))}
    </div>
  </Card>
);

const Roles = ({ roles }: Report) => (
  <Card title="Roles">
    <div class="body deliberation" tabIndex={0} role="group" aria-label="Acceptance by role">
      <table>
        <thead>
          <tr>
            <th>Role</th>
            {["Accepted", "Dismissed", "Untouched", "Acceptance"].map((title) => <th class="figure">{title}</th>)}
          </tr>
        </thead>
        <tbody>
          {roles.map((role) => (
            <tr>
              <td>
                {named(role.role)}
                <p class="muted">{role.seated ? "Takes part" : "Sits out"}: {role.note}</p>
              </td>
              {[role.accepted, role.dismissed, role.untouched].map((count) => <td class="figure">{count}</td>)}
              <td class="figure">{role.acceptance_rate === null ? "–" : `${Math.round(100 * role.acceptance_rate)}%`}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  </Card>
);

const EarlierTickets = ({ earlier_tickets }: Report) => (
  <Card title="Earlier tickets">
    <ul class="body deliberation">
      {earlier_tickets.map(({ number, url, title, fate, reason }) => (
        <li>
          <Link to={url}>#{number} {title}</Link>
          <p class="muted">{capital(fate)}{fate === "dismissed" && reason && `: ${reason}`}</p>
        </li>
      ))}
    </ul>
  </Card>
);
