// Chooses what an axis spans.

import { compare, isDrawn, NOT_SET, type Value } from "../format";
import type { Quantity } from "../quantities";

export type Span = [low: number, high: number];

export interface Axis {
  /** A time is in milliseconds. A level is a place in `labels`. */
  kind: "linear" | "log" | "time" | "level";
  /** What the axis shows of the data, without any padding. */
  span: Span;
  title?: string;
  wholeNumbers?: boolean;
  labels?: string[];
}

interface Fitting {
  /** These are shown however far they are from the rest, unless they are absurd. */
  keep?: number[];
  /** This is shown if that leaves the rest half of the axis. */
  reference?: number;
  mayBeLog?: boolean;
}

const LOG_RATIO = 20;

export function extent(values: Iterable<number>): Span {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 1];
}

/** Spans all the values. It is logarithmic if they are positive and far apart. */
export function wholeAxis(values: number[], mayBeLog = true): Axis {
  const span = extent(values);
  const log = mayBeLog && span[0] > 0 && span[1] >= LOG_RATIO * span[0];
  return { kind: log ? "log" : "linear", span, wholeNumbers: values.every(Number.isInteger) };
}

/** Spans the values, but for any that are so much larger than the rest as to flatten them. */
export function fittedAxis(
  values: number[],
  { keep = [], reference, mayBeLog = true }: Fitting,
): Axis {
  // A sample is enough for quantiles. A prime stride does not meet every curve at the same epoch.
  const stride = values.length > 10_000 ? 13 : 1;
  const allSizes = new Float64Array(Math.ceil(values.length / stride))
    .map((_, place) => Math.abs(values[place * stride]))
    .sort();
  // Even most of the values may be wild, if most runs blew up.
  const absurd = 1e9 * Math.max(1, allSizes[0] ?? 0);
  const sizes = allSizes.subarray(0, allSizes.findLastIndex((size) => size <= absurd) + 1);
  const quantile = (share: number) => sizes[Math.floor(share * (sizes.length - 1))];
  const kept = keep.filter((value) => Math.abs(value) <= absurd);
  const usual = Math.max(quantile(0.75), kept.length > 0 ? extent(kept.map(Math.abs))[1] : 0);
  const spread = Math.min(quantile(0.75) / quantile(0.25) || 1, 1000);
  const limit = usual > 0 ? Math.min(usual * Math.max(30, spread), absurd) : absurd;

  const axis = wholeAxis(
    values.filter((value) => Math.abs(value) <= limit),
    mayBeLog,
  );
  if (axis.kind === "log")
    axis.span[0] = Math.max(axis.span[0], extent([quantile(0.25) / 1000, ...kept])[0]);
  if (reference !== undefined && (axis.kind === "linear" || reference > 0)) {
    const length = ([low, high]: Span) => (axis.kind === "log" ? Math.log(high / low) : high - low);
    const wider = extent([...axis.span, reference]);
    if (length(wider) <= 2 * length(axis.span)) axis.span = wider;
  }
  return axis;
}

/** Whether the values spread evenly over their span, as they do not over a logarithmic range. */
function areEven(values: number[]): boolean {
  const [low, high] = extent(values);
  return values.filter((value) => value > (low + high) / 2).length > values.length / 3;
}

/** An axis for a quantity, and the way from its values to numbers on that axis. */
export interface QuantityAxis extends Axis {
  /** The values that have a place each, in order. A continuous axis has none. */
  levels?: Value[];
  place(value: Value): number | null;
}

/** The values are best first. A parameter with few values, or with text, gets a place for each. */
export function quantityAxis(
  quantity: Quantity,
  values: Value[],
  reference?: number,
): QuantityAxis {
  const MOST_LEVELS = 10;
  const distinct = [...new Set(values)];
  const title = quantity.name;
  const isFew = distinct.length <= MOST_LEVELS && !distinct.some(isDrawn);
  if (quantity.kind === "parameter" && (isFew || distinct.some((v) => typeof v === "string"))) {
    const levels = distinct.sort(compare);
    const places = new Map(levels.map((level, place) => [level, place]));
    return {
      kind: "level",
      span: [0, levels.length - 1],
      title,
      labels: levels.map((level) => (level === null ? NOT_SET : quantity.format(level))),
      levels,
      place: (value) => places.get(value) ?? null,
    };
  }
  const numbers = values.filter((value) => typeof value === "number");
  const axis =
    quantity.kind === "metric"
      ? fittedAxis(numbers, {
          keep: numbers.slice(0, 1),
          reference,
          mayBeLog: !quantity.higherIsBetter,
        })
      : wholeAxis(numbers, !areEven(numbers));
  return {
    ...axis,
    title: quantity.key === "seconds" ? "seconds" : title,
    place: (value) => (typeof value === "number" ? value : null),
  };
}

export const isOutside = (value: number, { span }: Axis) => value < span[0] || value > span[1];
