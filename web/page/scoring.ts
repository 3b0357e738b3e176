import { bisectRight, maxIndex, mean, minIndex, range } from "d3-array";
import type { Curve, Curves } from "./curves";
import { own, type Sweep, type Trial } from "./data";

/** The epoch of a curve's best value, among the epochs up to `last`. */
function bestEpoch({ x, y }: Curve, last: number, goal: string): number {
  return x[(goal === "maximize" ? maxIndex : minIndex)(y.slice(0, bisectRight(x, last)))];
}

/**
 * The epoch at which each repeat of a trial got its score. There are none if it has no score, or if
 * a program's score is not on its curve, as when it came from a summary.
 */
export function scoredEpochs(trial: Trial, sweep: Sweep, curves: Curves): number[] {
  const { task, repeats, metric } = sweep;
  const score = own(trial.metrics, metric.name);
  if (score === undefined) return [];
  const isProgram = task === "program";
  const last = isProgram ? Infinity : (trial.parameters.epochs as number);
  // A program may report a "best_epoch" of its own, and still be scored at its last.
  const best = isProgram && !metric.summary ? undefined : own(trial.metrics, "best_epoch");
  if (best === undefined && !isProgram) return range(repeats).map(() => last);
  if (best !== undefined && repeats === 1) return [best];

  const ranked = range(repeats).flatMap(
    (repeat) => curves.runs.get(trial.run + repeat)?.get(metric.name) ?? [],
  );
  if (ranked.length < repeats) return [];
  // The trial has only the mean of its repeats' best epochs.
  if (best !== undefined) return ranked.map((curve) => bestEpoch(curve, last, metric.goal));
  const ends = ranked.map(({ y }) => y[y.length - 1]);
  // A curve's values have seven digits.
  const rounding = 1e-6 * Math.max(...ends.map(Math.abs));
  const isLast = Math.abs((mean(ends) as number) - score) <= rounding;
  return isLast ? ranked.map(({ x }) => x[x.length - 1]) : [];
}
