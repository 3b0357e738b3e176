// The JSON that `trawl` gives the page. Its sentences, verdicts and ranks come from client/view.

export type TrialState =
  | "queued"
  | "running"
  | "completed"
  | "pruned"
  | "diverged"
  | "failed"
  | "cancelled";

/** A trial as `--format json` prints it, with a few more facts. */
export interface Trial {
  id: string;
  run: number;
  state: TrialState;
  worker: string | null;
  seconds: number;
  parameters: Record<string, unknown>;
  metrics: Record<string, number>;
  spread?: Record<string, number>;
  weights_kept: boolean;
  error?: string;
  note?: string;
  /** Its run's rank, if it is the best trial of that run. */
  rank?: string;
  /** What follows its name in a sentence that compares it with the baseline. */
  verdict?: string;
  /** The size of its model. */
  weights?: number;
}

/** A sweep as `--format json` prints it. */
export interface Sweep {
  id: string;
  name: string;
  task: string;
  owner: string | null;
  state: string;
  runs: number;
  repeats: number;
  tied: boolean;
  created_unix_seconds: number;
  metric: { name: string; goal: string; summary?: "best" };
  baseline: Record<string, unknown>;
  verdict: {
    outcome: "better" | "no_better" | "worse" | null;
    metric: string | null;
    model: number | null;
    baseline: number | null;
  };
  trial_counts: Record<TrialState, number>;
}

/** A sentence that does not apply is empty. */
export interface Status {
  sweep: Sweep;
  ended: boolean;
  best: string;
  headline: string;
  scope: string[];
  stop: string;
  hold: string;
  exclusions: string;
  pace: string;
  activeRuns: string[];
  resumable: boolean;
  hasFinal: boolean;
}

export interface Problem {
  message: string;
  origin: string;
  remedy: string;
  state: TrialState;
  trial: string;
}

export interface Listing {
  findings: { details: string[]; hints: string[]; problems: Problem[]; otherFailures: number };
  /** The parameters that vary. */
  parameters: string[];
  metrics: { name: string; higher: boolean; inTable: boolean }[];
  /** The hash of the data set, or of a program's files. */
  data: string;
  allTrials: number;
  /** The completed trials best first, and then the others. A large sweep's are not all here. */
  trials: Trial[];
}

/** It has only the trials that are new or have changed since the page's revision. */
export interface ListingUpdate extends Omit<Listing, "trials"> {
  /** A trial that has no rank has an empty one. */
  order: [id: string, rank: string][];
  changed: Trial[];
}

export interface CurvesUpdate {
  metrics: string[];
  /** Epochs that count up from 1 are left out. */
  runs: [run: number, curves: [metric: number, epochs: number[], values: number[]][]][];
  notes: string[];
}

export interface ContentUpdate {
  revision: number;
  listing: ListingUpdate | null;
  curves: CurvesUpdate;
}

export interface Importance {
  importance: { parameter: string; importance: number }[];
  summary: string;
}

export interface Series {
  name: string;
  error: number | null;
  baseline: number | null;
  modelled: boolean;
}

export interface Forecast {
  target: string;
  part: string;
  horizon: number;
  /** The name of each series' error. */
  measure: string;
  baselineName: string;
  remarks: string[];
  series: Series[];
  allSeries: number;
  opening: number;
  /** The errors by step, which a refit lacks. */
  rmse: (number | null)[];
  baselineRmse: (number | null)[];
}

/** The counts are by actual class, and then by guess. */
export interface Confusion {
  part: string;
  classes: string[];
  counts: number[][];
}

export interface Model {
  trial: string;
  forecast?: Forecast;
  confusion?: Confusion;
  sample?: string;
  missing?: string;
}

/** A time in ISO 8601, or the number of a row. */
export type Time = string | number;

export interface History {
  times: Time[];
  actual: (number | null)[];
}

/** The windows lie end to end, from the second of the rows. */
export interface Backtest extends History {
  forecast: number[];
  baseline: number[];
}

export interface Coming extends History {
  nextTimes: Time[];
  forecast: number[];
  band: { level: number; low: number[]; high: number[] } | null;
}

export interface SeriesPlots {
  name: string;
  backtest: Backtest | null;
  coming: Coming | null;
}

export type Log = { repeat: number; restarted: boolean; text: string }[];

export interface Worker {
  id: string;
  name: string;
  version: string;
  slots: number;
  busy_slots: number;
  memory_bytes: number;
  simd: string;
  labels: string[];
  cpu_utilization: number;
  gpu: { name: string; utilization: number | null } | null;
  samples_per_second: number;
  seconds_since_heartbeat: number;
}

export interface Overview {
  /** The newest is first. */
  sweeps: { sweep: Sweep; best: string }[];
  allSweeps: number;
  workers: Worker[];
}

export interface Saved {
  status: Status;
  listing: ListingUpdate;
  curves: CurvesUpdate;
  /** The trial that is selected at first. */
  opening: string;
  /** What the live page would ask its server for, by path. */
  answers: Record<string, unknown>;
}

export interface Live {
  /** The sweep to open, or empty to follow the latest. */
  sweep: string;
  /** The server, or the state directory. */
  place: string;
}

export type Boot = Saved | Live;

/** Looks up a name that a user chose, which may be one that every object inherits. */
export function own<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
