import type { Trial } from "./data";

/** A parameter's or a metric's value. Null stands for one that a trial lacks. */
export type Value = number | string | null;

export const ABSENT = "–";
/** The label of the trials that lack a parameter. "none" is a value that many parameters take. */
export const NOT_SET = "not set";

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 12 });
const collator = new Intl.Collator("en", { numeric: true });

const withoutPlus = (text: string) => text.replace("e+", "e");

/** "1 trial", "6,000 trials". */
export function count(number: number, noun?: string, plural = `${noun}s`): string {
  return grouped.format(number) + (noun ? ` ${number === 1 ? noun : plural}` : "");
}

/**
 * Four significant digits, as the terminal prints a metric. A whole number has no decimals only if
 * it is a count, so that 2 does not stand beside 3.350.
 */
export function formatMetric(value: Value | undefined, isCount = false): string {
  if (typeof value !== "number") return value ?? ABSENT;
  const size = Math.abs(value);
  if (size >= 1e9 || (size < 1e-4 && size > 0)) return withoutPlus(value.toExponential(3));
  if (size >= 999.95 || (isCount && Number.isInteger(value)))
    return grouped.format(Math.round(value));
  return value.toPrecision(4);
}

/** What a user typed is short, and a number that was drawn from a range is not. */
export function isDrawn(value: Value): boolean {
  return typeof value === "number" && !Number.isInteger(value) && String(value).length > 12;
}

export function formatParameter(value: Value): string {
  if (typeof value !== "number") return value ?? ABSENT;
  return isDrawn(value) ? formatMetric(value) : withoutPlus(String(value));
}

/** The shortest texts that show an axis' round numbers exactly. All have an exponent, or none. */
export function formatTicks(ticks: number[]): string[] {
  const values = ticks.map((tick) => Number(tick.toPrecision(14)));
  const sizes = values.map(Math.abs).filter((size) => size > 0);
  const exponents = sizes.some((size) => size >= 1e12 || size < 1e-5) || Math.max(...sizes) < 1e-4;
  return values.map((value) =>
    exponents && value !== 0 ? withoutPlus(value.toExponential()) : grouped.format(value || 0),
  );
}

export function formatSeconds(seconds: Value): string {
  if (typeof seconds !== "number") return ABSENT;
  if (seconds < 0.1) return `${Number((1000 * seconds).toPrecision(2))} ms`;
  if (seconds < 10) return `${seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  const whole = Math.round(seconds);
  const two = (number: number) => String(number % 60).padStart(2, "0");
  if (whole < 60) return `${whole} s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60
    ? `${minutes} min ${two(whole)} s`
    : `${Math.floor(minutes / 60)} h ${two(minutes)} min`;
}

export function formatDate(unixSeconds: number): string {
  return new Date(unixSeconds * 1000).toLocaleString("en", {
    dateStyle: "medium",
    timeStyle: "short",
    hourCycle: "h23",
  });
}

/** Writes a parameter's value as a spec would. */
export function spell(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Numbers come first, then text, and then absent values. */
export function compare(a: Value, b: Value): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return collator.compare(a, b);
  const order = (value: Value) => (value === null ? 2 : Number(typeof value === "string"));
  return order(a) - order(b);
}

/** The number after the dash in a trial's id, which `--trial` takes. */
export function numberOf(trial: Trial | string): number {
  const id = typeof trial === "string" ? trial : trial.id;
  return Number(id.slice(id.lastIndexOf("-") + 1));
}

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
