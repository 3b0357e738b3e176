import { useMemo } from "preact/hooks";
import type { Status } from "../data";
import { ABSENT, count } from "../format";
import { LinePlot } from "../plots/line_plot";
import {
  formatWithSpread,
  metricQuantity,
  parameterQuantity,
  SECONDS,
  WEIGHTS,
} from "../quantities";
import { Card, State, trialsOf, useFirst } from "../sections/parts";
import { Outcome } from "../sections/verdict";
import { POLL_MILLISECONDS, useAnswer } from "../source";
import { useTitle } from "../sweep_page";
import { bestOf, curveLines, progressLines, type Side } from "./compare_lines";
import { useContent } from "./content";
import { Trouble } from "./trouble";

function useSide(id: string) {
  const { data: status, error } = useAnswer<Status>(`status?sweep=${id}`, {
    every: POLL_MILLISECONDS,
  });
  const content = useContent(id);
  const side = useMemo(() => status && content && { status, ...content }, [status, content]);
  return { side, error };
}

function Summary({ side: { status }, look }: { side: Side; look: string }) {
  const { sweep } = status;
  return (
    <section class="card side">
      <header>
        <h2 class={`key ${look}`}>
          <a href={`#sweep=${sweep.id}`}>{sweep.name}</a>
        </h2>
        <State state={sweep.state} />
      </header>
      <p class="caption">
        {sweep.id} · {sweep.task} · {count(sweep.trial_counts.completed)} of{" "}
        {count(trialsOf(sweep), "trial")}
        completed
      </p>
      <Outcome sweep={sweep} />
      <p>{status.headline}</p>
    </section>
  );
}

/** The two best trials, side by side. A row in which they differ stands out. */
function Winners({
  id,
  title,
  sides,
  rows,
}: {
  id: string;
  title: string;
  sides: Side[];
  rows: string[][];
}) {
  return (
    <Card id={id} title={title}>
      <div class="scroller">
        <table class="rows plain">
          <thead>
            <tr>
              <td />
              {sides.map(({ status: { sweep } }) => (
                <th key={sweep.id}>{sweep.name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, first, second]) => (
              <tr key={name} class={first === second ? "minor" : ""}>
                <th scope="row">{name}</th>
                <td>{first}</td>
                <td>{second}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function Both({ first, second }: { first: Side; second: Side }) {
  const sides = [first, second];
  const bests = sides.map(bestOf);
  const progress = useMemo(() => progressLines(sides), [first.listing, second.listing]);
  const allCurves = useMemo(() => curveLines(sides), [first.curves, second.curves]);
  const [curves, more] = useFirst(allCurves, 6, "metric");

  const winners = bests.filter((best) => best !== undefined);
  const metrics = new Map(
    sides
      .flatMap(({ listing }) => listing.metrics.filter(({ inTable }) => inTable))
      .map((metric) => [metric.name, metricQuantity(metric, winners)]),
  );
  const metricRows = [...metrics.values()].map((metric) => [
    metric.name,
    ...bests.map((best) => (best ? formatWithSpread(best, metric) : ABSENT)),
  ]);
  const rowOf = ({ name, of, format }: typeof SECONDS) => [
    name,
    ...bests.map((best) => format(best ? of(best) : null)),
  ];
  const costRows = [WEIGHTS, SECONDS]
    .filter(({ of }) => bests.some((best) => best && of(best)))
    .map(rowOf);
  const parameters = [...new Set(bests.flatMap((best) => Object.keys(best?.parameters ?? {})))];
  return (
    <>
      <div class="pair even">
        <Summary side={first} look="actual" />
        <Summary side={second} look="forecast" />
      </div>
      {first.listing.data !== second.listing.data && (
        <p class="notice">
          The two sweeps ran on different data or files, so their scores may not be comparable.
        </p>
      )}
      <div class="pair even">
        <Winners
          id="compared-metrics"
          title="The best trials' metrics"
          sides={sides}
          rows={[...metricRows, ...costRows]}
        />
        <Winners
          id="compared-parameters"
          title="Their parameters"
          sides={sides}
          rows={parameters.map(parameterQuantity).map(rowOf)}
        />
      </div>
      {progress && (
        <Card id="progress" title="The best score so far">
          <LinePlot plot={progress} height={220} label="The best score so far" />
        </Card>
      )}
      {curves.length > 0 && (
        <Card id="compared-curves" title="The best trials' curves">
          <div class={`panels of-${curves.length}`}>
            {curves.map((plot) => (
              <figure key={plot.y.title}>
                <LinePlot plot={plot} height={190} label={`${plot.y.title} by epoch`} />
              </figure>
            ))}
          </div>
          {more}
        </Card>
      )}
    </>
  );
}

export function Compare({ ids }: { ids: string[] }) {
  const first = useSide(ids[0]);
  const second = useSide(ids[1]);
  useTitle("Two sweeps");
  return (
    <main class="sheet">
      <Trouble error={first.error ?? second.error} />
      {first.side && second.side && <Both first={first.side} second={second.side} />}
    </main>
  );
}
