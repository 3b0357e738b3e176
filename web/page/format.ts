import type { Trial } from "./data";

/** A parameter's or a metric's value. Null stands for one that a trial lacks. */
export type Value = number | string | null;

export const ABSENT = "–";

const grouped = new Intl.NumberFormat("en", { maximumFractionDigits: 12 });
const collator = new Intl.Collator("en", { numeric: true });

const withoutPlus = (text: string) => text.replace("e+", "e");

/** "1 trial", "6,000 trials". */
export function count(number: number, noun?: string, plural = `${noun}s`): string {
  return grouped.format(number) + (noun ? ` ${number === 1 ? noun : plural}` : "");
}

/** Four significant digits, or a whole number, as the terminal prints a metric. */
export function formatMetric(value: Value | undefined): string {
  if (typeof value !== "number") return value ?? ABSENT;
  const size = Math.abs(value);
  if (size >= 1e9 || (size < 1e-4 && size > 0)) return withoutPlus(value.toExponential(3));
  if (size >= 999.95 || Number.isInteger(value)) return grouped.format(Math.round(value));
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

/** The shortest text that shows a round number on an axis exactly. */
export function formatTick(tick: number): string {
  const value = Number(tick.toPrecision(14));
  const size = Math.abs(value);
  return size >= 1e12 || (size < 1e-4 && size > 0)
    ? withoutPlus(value.toExponential())
    : grouped.format(value);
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
