// Turns two sweeps into lines to plot together.

import type { Curve } from "../curves";
import { own, type Status } from "../data";
import { count, formatMetric, numberOf } from "../format";
import { extent, fittedAxis } from "../plots/axis";
import type { Lines } from "../plots/line_plot";
import type { Content } from "../sweep_page";

export interface Side extends Content {
  status: Status;
}

export const bestOf = ({ listing }: Side) =>
  listing.trials[0]?.state === "completed" ? listing.trials[0] : undefined;

/** Returns nothing unless both sweeps have a curve, and one of those has a second point. */
function linesOf(
  sides: Side[],
  curves: (Curve | undefined)[],
  metric: string,
  unit: string,
): Lines | undefined {
  const [first, second] = curves;
  if (!first || !second || Math.max(first.x.length, second.x.length) < 2) return undefined;
  const higher = sides[0].listing.metrics.find(({ name }) => name === metric)?.higher;
  const keep = [first, second].flatMap(({ y }) => y.slice(-1));
  const nameOf = ({ status: { sweep } }: Side) => `${sweep.name} (${sweep.id})`;
  return {
    x: { kind: "linear", span: extent([...first.x, ...second.x]), wholeNumbers: true, title: unit },
    y: { ...fittedAxis([...first.y, ...second.y], { keep, mayBeLog: !higher }), title: metric },
    lines: [
      { name: nameOf(sides[1]), look: "forecast", ...second },
      { name: nameOf(sides[0]), look: "actual", ...first },
    ],
    nameOf: (x) => `${unit} ${count(x)}`,
    format: formatMetric,
  };
}

/** The best score among the first so many trials, if the sweeps rank by the same metric. */
export function progressLines(sides: Side[]): Lines | undefined {
  const [metric, other] = sides.map(({ status }) => status.sweep.metric);
  if (metric.name !== other.name || metric.goal !== other.goal) return undefined;
  const better = metric.goal === "maximize" ? Math.max : Math.min;
  const curveOf = ({ listing }: Side): Curve | undefined => {
    const scored = listing.trials
      .filter((trial) => own(trial.metrics, metric.name) !== undefined)
      .sort((a, b) => numberOf(a) - numberOf(b));
    const y: number[] = [];
    for (const { metrics } of scored) y.push(better(metrics[metric.name], ...y.slice(-1)));
    return scored.length > 0 ? { x: scored.map(numberOf), y } : undefined;
  };
  return linesOf(sides, sides.map(curveOf), metric.name, "trial");
}

/** The curves of the two best trials, for each metric that both have. */
export function curveLines(sides: Side[]): Lines[] {
  const runs = sides.map((side) => side.curves.runs.get(bestOf(side)?.run ?? 0));
  return sides[0].curves.metrics.flatMap(
    (metric) =>
      linesOf(
        sides,
        runs.map((run) => run?.get(metric)),
        metric,
        "epoch",
      ) ?? [],
  );
}
