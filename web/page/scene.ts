import { useMemo, useState } from "preact/hooks";
import type { Listing, Status, Trial } from "./data";
import { type Filter, passes } from "./filters";
import { SHADES, type Tone } from "./plots/tones";
import { metricQuantity, numbersOf, parameterQuantity, type Quantity } from "./quantities";

/** A sweep's trials, and what the user has chosen among them. Every section draws from it. */
export interface Scene {
  status: Status;
  listing: Listing;
  parameters: Quantity[];
  metrics: Quantity[];
  /** The metric that ranks the trials, which a program may lack. */
  score?: Quantity;
  /** The first trial of each run, which is its best. */
  leaders: Trial[];
  /** The leaders, or every trial if the user has asked for them. */
  trials: Trial[];
  everyTrial: boolean;
  setEveryTrial(every: boolean): void;
  filters: Filter[];
  /** Replaces the filter on a quantity, or removes it. */
  setFilter(quantity: Quantity, filter: Filter | null): void;
  passes(trial: Trial): boolean;
  /** A trial that does not pass the filters is faint. */
  toneOf(trial: Trial): Tone;
  /** The best trial, unless none ranks above another. */
  winner?: Trial;
  selected?: Trial;
  /** The id that the user selected last. It is empty while the selection follows the best trial. */
  chosen: string;
  select(id: string): void;
}

/** Colours go by the order of the scores, so that no outlier can take up the scale. */
export function shadesOf(scores: number[], higherIsBetter: boolean): Map<number, number> {
  const distinct = [...new Set(scores)].sort((a, b) => (higherIsBetter ? b - a : a - b));
  return new Map(distinct.map((score, place) => [score, place / Math.max(distinct.length - 1, 1)]));
}

function toneOfState(trial: Trial): Tone {
  if (trial.state === "running") return "running";
  return trial.state === "failed" || trial.state === "diverged" ? "failed" : "stopped";
}

function tonesOf(trials: Trial[], score?: Quantity): Map<Trial, Tone> {
  const shades = score && shadesOf(numbersOf(score, trials), score.higherIsBetter);
  const toneOf = (trial: Trial): Tone => {
    if (trial.state !== "completed") return toneOfState(trial);
    const shade = shades?.get(score?.of(trial) as number) ?? 0.1;
    // The strongest colours go to the fewest trials, so that the best stand out in a crowd.
    const level = Math.floor(Math.sqrt(shade) * SHADES.length);
    return SHADES[Math.min(level, SHADES.length - 1)];
  };
  return new Map(trials.map((trial) => [trial, toneOf(trial)]));
}

/** The selection follows the best trial until the user chooses one. */
export function useScene(status: Status, listing: Listing, opening = ""): Scene {
  const [chosen, select] = useState(opening);
  const [everyTrial, setEveryTrial] = useState(false);
  const [filters, setFilters] = useState<Filter[]>([]);
  const ranked = status.sweep.metric.name;

  const facts = useMemo(() => {
    const metrics = listing.metrics.map((metric) => metricQuantity(metric, listing.trials));
    const runs = new Set<number>();
    return {
      parameters: listing.parameters.map(parameterQuantity),
      metrics,
      score: metrics.find(({ name }) => name === ranked),
      leaders: listing.trials.filter(({ run }) => !runs.has(run) && runs.add(run)),
      byId: new Map(listing.trials.map((trial) => [trial.id, trial])),
    };
  }, [listing, ranked]);
  const trials = everyTrial ? listing.trials : facts.leaders;

  const ownTones = useMemo(() => tonesOf(listing.trials, facts.score), [listing, facts]);
  const looks = useMemo(() => {
    const passesAll = (trial: Trial) => filters.every((filter) => passes(trial, filter));
    const tones = new Map(ownTones);
    for (const trial of listing.trials) if (!passesAll(trial)) tones.set(trial, "faint");
    return { passes: passesAll, toneOf: (trial: Trial) => tones.get(trial) ?? "faint" };
  }, [ownTones, filters]);

  const [first] = listing.trials;
  const problem = listing.findings.problems[0]?.trial;
  const usual = first?.state === "completed" ? first : (facts.byId.get(problem) ?? first);
  return {
    status,
    listing,
    ...facts,
    ...looks,
    trials,
    everyTrial,
    setEveryTrial,
    filters,
    setFilter: (quantity, filter) =>
      setFilters((old) => [
        ...old.filter((other) => other.quantity.key !== quantity.key),
        ...(filter ? [filter] : []),
      ]),
    winner: first?.rank === "1" ? first : undefined,
    selected: facts.byId.get(chosen) ?? usual,
    chosen,
    select,
  };
}
