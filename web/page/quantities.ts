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

export function metricQuantity({ name, higher }: Listing["metrics"][number]): Quantity {
  return {
    key: `metric:${name}`,
    name,
    kind: "metric",
    higherIsBetter: higher,
    of: (trial) => own(trial.metrics, name) ?? null,
    format: formatMetric,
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
  format: formatMetric,
};

/** A metric's value, with its spread if the trial has repeats. */
export function formatWithSpread(trial: Trial, metric: string): string {
  const spread = own(trial.spread, metric);
  const value = formatMetric(own(trial.metrics, metric));
  return spread === undefined ? value : `${value} ± ${spread.toPrecision(2)}`;
}

/** The values that the trials have, of a quantity that is a number. */
export function numbersOf(quantity: Quantity, trials: Trial[]): number[] {
  return trials.map(quantity.of).filter((value) => typeof value === "number");
}
