import type { CurvesUpdate } from "./data";

export interface Curve {
  x: number[];
  y: number[];
}

export interface Curves {
  metrics: string[];
  /** By run, and then by the metric's name. */
  runs: Map<number, Map<string, Curve>>;
  notes: string[];
}

/** `runs` stays the same object unless a run has changed, so that nothing is drawn again. */
export function mergeCurves(update: CurvesUpdate, earlier?: Curves): Curves {
  const runs = earlier && update.runs.length === 0 ? earlier.runs : new Map(earlier?.runs);
  for (const [run, curves] of update.runs) {
    const byMetric = new Map<string, Curve>();
    for (const [metric, epochs, y] of curves) {
      const x = epochs.length > 0 ? epochs : y.map((_, place) => place + 1);
      byMetric.set(update.metrics[metric], { x, y });
    }
    runs.set(run, byMetric);
  }
  return { metrics: update.metrics, runs, notes: update.notes };
}
