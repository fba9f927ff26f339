import { get } from "../api";
import { useLoaded } from "../loading";
import { Card } from "../parts/basics";
import { Await, Empty } from "../parts/states";
import { linkTo, useTitle } from "../place";
import { dollars } from "../words";

interface Spent {
  day: string;
  repository: string;
  usd: number;
}

interface Month {
  month: string;
  repository_limit_usd: number;
  spent: Spent[];
}

/** The repositories that spent most get a colour each, and the rest share one. */
const COLOURS = 6;

const sum = (rows: Spent[]) => rows.reduce((total, row) => total + row.usd, 0);
const dayOf = (month: string, later: number, day = 1) => new Date(Date.UTC(+month.slice(0, 4), +month.slice(5) - 1 + later, day));
const monthOf = (date: Date) => date.toISOString().slice(0, 7);

export function SpendingPage({ month: wanted = "" }: { month?: string }) {
  const now = monthOf(new Date());
  const month = /^\d{4}-(0[1-9]|1[0-2])$/.test(wanted) ? wanted : now;
  const loaded = useLoaded(month, () => get<Month>("/spending", { month }), 60);
  const name = dayOf(month, 0).toLocaleString("en", { month: "long", year: "numeric", timeZone: "UTC" });
  useTitle("Spending");
  return (
    <div class="page">
      <header class="heading">
        <div>
          <h1>Spending in {name}</h1>
          <p class="facts">What the model's tokens cost at list prices, by day in UTC. AWS's own bill is not in it.</p>
        </div>
        <nav class="controls" aria-label="Months">
          <a href={linkTo("/spending", { month: monthOf(dayOf(month, -1)) })}>← Earlier</a>
          {month < now && <a href={linkTo("/spending", { month: monthOf(dayOf(month, 1)) })}>Later →</a>}
        </nav>
      </header>
      <Await loaded={loaded}>
        {(found) => (found.spent.length ? <Report {...found} /> : <Empty title="Nothing was spent in this month" />)}
      </Await>
    </div>
  );
}

function Report({ month, spent, repository_limit_usd: limit }: Month) {
  const totals = [...new Set(spent.map((row) => row.repository))]
    .map((repository) => ({ repository, usd: sum(spent.filter((row) => row.repository === repository)) }))
    .sort((a, b) => b.usd - a.usd);
  const colours = new Map(totals.map(({ repository }, rank) => [repository, Math.min(rank, COLOURS)]));
  return (
    <>
      <Card title="By day" tools={<strong class="total">{dollars(sum(spent))}</strong>}>
        <Chart month={month} spent={spent} colours={colours} />
      </Card>
      <Card title="By repository">
        <table class="totals">
          <thead>
            <tr>
              <th>Repository</th>
              <th class="wide">Of the monthly limit, {dollars(limit)}</th>
              <th class="figure">Spent</th>
            </tr>
          </thead>
          <tbody>
            {totals.map(({ repository, usd }) => (
              <tr class={`series-${colours.get(repository)}`}>
                <td>
                  <i class="swatch" />
                  <a href={linkTo("/", { repository })}>{repository}</a>
                </td>
                <td class="wide">
                  <div class="meter" role="img" aria-label={`${Math.round((100 * usd) / limit)}%`}>
                    <i style={{ width: `${Math.min(100, (100 * usd) / limit)}%` }} />
                  </div>
                </td>
                <td class="figure">{dollars(usd)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Card>
    </>
  );
}

function Chart({ month, spent, colours }: { month: string; spent: Spent[]; colours: Map<string, number> }) {
  const days = Array.from({ length: dayOf(month, 1, 0).getUTCDate() }, (_, index) =>
    spent
      .filter((row) => +row.day.slice(8) === index + 1)
      .sort((a, b) => colours.get(b.repository)! - colours.get(a.repository)!),
  );
  const highest = Math.max(0.04, ...days.map(sum));
  const unit = 10 ** Math.floor(Math.log10(highest / 4));
  const top = 4 * unit * [1, 2, 3, 4, 5, 6, 8, 10].find((times) => 4 * unit * times >= highest)!;
  return (
    <div class="chart">
      <div class="scale" aria-hidden="true">
        {[4, 3, 2, 1, 0].map((quarters) => (
          <span>{dollars((top * quarters) / 4).replace(".00", "")}</span>
        ))}
      </div>
      <div class="days">
        {days.map((rows, index) => (
          <div role="img" aria-label={`Day ${index + 1}: ${dollars(sum(rows))}`} data-day={index + 1}>
            {rows.map(({ day, repository, usd }) => (
              <i
                class={`series-${colours.get(repository)}`}
                style={{ height: `${(100 * usd) / top}%` }}
                title={`${day}: ${dollars(usd)} in ${repository}, ${dollars(sum(rows))} in all`}
              />
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
