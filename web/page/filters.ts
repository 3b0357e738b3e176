import type { Trial } from "./data";
import { NOT_SET, type Value } from "./format";
import type { Quantity } from "./quantities";

/** A choice of values, or a range of numbers. It holds values, so that it outlasts a new scale. */
export type Filter = { quantity: Quantity } & ({ levels: Value[] } | { low: number; high: number });

export function passes(trial: Trial, filter: Filter): boolean {
  const value = filter.quantity.of(trial);
  if ("levels" in filter) return filter.levels.includes(value);
  return typeof value === "number" && value >= filter.low && value <= filter.high;
}

/** "neurons 16 to 64", "val_loss ≤ 0.12". */
export function describeFilter(filter: Filter): string {
  const { name, format } = filter.quantity;
  if ("levels" in filter) {
    const texts = filter.levels.map((level) => (level === null ? NOT_SET : format(level)));
    return `${name} ${texts.length > 3 ? `${texts[0]} to ${texts.at(-1)}` : texts.join(", ")}`;
  }
  const { low, high } = filter;
  if (low === -Infinity) return high === Infinity ? `any ${name}` : `${name} ≤ ${format(high)}`;
  return high === Infinity
    ? `${name} ≥ ${format(low)}`
    : `${name} ${format(low)} to ${format(high)}`;
}
