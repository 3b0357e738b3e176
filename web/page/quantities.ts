import { type Listing, own, type Trial } from "./data";
import { formatMetric, formatParameter, formatSeconds, spell, type Value } from "./format";

/** Something that each trial may have a value of: a parameter, a metric, its time or its size. */
export interface Quantity {
  /** It is unique, whereas a parameter and a metric may share a name. */
  key: string;
  name: string;
  kind: "parameter" | "metric" | "cost";
  higherIsBetter: boolean;
  of(trial: Trial): Value;
  format(value: Value): string;
}

export function parameterQuantity(name: string): Quantity {
  return {
    key: `parameter:${name}`,
    name,
    kind: "parameter",
    higherIsBetter: false,
    of(trial) {
      const value = own(trial.parameters, name);
      if (value === undefined) return null;
      return typeof value === "number" ? value : spell(value);
    },
    format: formatParameter,
  };
}

/** A metric is written as a count if it is a whole number in all the trials. */
export function metricQuantity(
  { name, higher }: Listing["metrics"][number],
  trials: Trial[],
): Quantity {
  const of = (trial: Trial) => own(trial.metrics, name) ?? null;
  const isCount = trials.every((trial) => Number.isInteger(of(trial) ?? 0));
  return {
    key: `metric:${name}`,
    name,
    kind: "metric",
    higherIsBetter: higher,
    of,
    format: (value) => formatMetric(value, isCount),
  };
}

export const SECONDS: Quantity = {
  key: "seconds",
  name: "time",
  kind: "cost",
  higherIsBetter: false,
  of: (trial) => (trial.seconds > 0 ? trial.seconds : null),
  format: formatSeconds,
};

export const WEIGHTS: Quantity = {
  key: "weights",
  name: "weights",
  kind: "cost",
  higherIsBetter: false,
  of: (trial) => trial.weights ?? null,
  format: (value) => formatMetric(value, true),
};

/** A metric's value, with its spread if the trial has repeats. */
export function formatWithSpread(trial: Trial, { name, of, format }: Quantity): string {
  const spread = own(trial.spread, name);
  const value = format(of(trial));
  return spread === undefined ? value : `${value} ± ${spread.toPrecision(2)}`;
}

/** The values that the trials have, of a quantity that is a number. */
export function numbersOf(quantity: Quantity, trials: Trial[]): number[] {
  return trials.map(quantity.of).filter((value) => typeof value === "number");
}
