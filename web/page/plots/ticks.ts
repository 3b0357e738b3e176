// Chooses the labels of an axis, which never overlap.

import { range, ticks as roundNumbers } from "d3-array";
import { utcTicks } from "d3-time";
import { formatMetric, formatTicks } from "../format";
import type { Scale } from "./scale";

export interface Tick {
  at: number;
  label: string;
}

const LINE_HEIGHT = 16;
const GAP = 10;

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
// The style sheet gives an axis' text the same font.
ruler.font = "11px system-ui, sans-serif";

export const widthOf = (text: string) => ruler.measureText(text).width;

/** Cuts the middle out of a text that is too wide, since names often differ only at one end. */
export function shorten(text: string, room: number): string {
  if (widthOf(text) <= room) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length, Math.floor(room / 3)); kept > 1; kept--) {
    const tail = Math.floor(kept / 2);
    const short = [...letters.slice(0, kept - tail), "…", ...letters.slice(-tail)].join("");
    if (widthOf(short) <= room) return short;
  }
  return `${letters[0]}…`;
}

function logValues([low, high]: number[], wanted: number): number[] {
  const decades = Math.log10(high / low);
  if (decades < 1) return roundNumbers(low, high, wanted);
  const stride = Math.ceil(decades / (wanted + 1));
  const steps = 3 * decades <= wanted + 2 ? [1, 2, 5] : 2 * decades <= wanted + 2 ? [1, 3] : [1];
  return range(Math.floor(Math.log10(low)), Math.log10(high) + 1)
    .filter((power) => power % stride === 0)
    .flatMap((power) => steps.map((step) => Number(`${step}e${power}`)))
    .filter((value) => value >= low && value <= high);
}

/** Names a time by the largest unit that it starts. The first says which day or year it is in. */
function timeLabel(date: Date, place: number, all: Date[]): string {
  const write = (options: Intl.DateTimeFormatOptions) =>
    date.toLocaleString("en", { timeZone: "UTC", ...options });
  const day = write({ month: "short", day: "numeric" });
  const clock = date
    .toISOString()
    .slice(-13, -1)
    .replace(/(:00)?\.000$/, "");
  if (clock !== "00:00") return place === 0 ? `${day}, ${clock}` : clock;
  if (all.some((other) => other.getUTCDate() > 1 || other.getUTCHours() > 0)) return day;
  if (date.getUTCMonth() === 0) return write({ year: "numeric" });
  return write({ month: "short", year: place === 0 ? "numeric" : undefined });
}

function candidates(scale: Scale, wanted: number): [value: number, label: string][] {
  const { kind, span, labels = [], wholeNumbers } = scale.axis;
  const [low, high] = scale.domain;
  if (kind === "level")
    return labels.flatMap((label, place) =>
      place >= low && place <= high ? [[place, label]] : [],
    );
  if (kind === "time") {
    const dates = utcTicks(new Date(low), new Date(high), wanted);
    return dates.map((date, place) => [Number(date), timeLabel(date, place, dates)]);
  }
  if (span[0] === span[1]) return [[span[0], formatMetric(span[0], wholeNumbers)]];
  let values: number[] = [];
  // A short axis may have just one round number, which would not show its scale.
  for (let tries = 0; tries < 4 && values.length < 2; tries++) {
    const found =
      kind === "log" && low > 0
        ? logValues(scale.domain, wanted + tries)
        : roundNumbers(low, high, wanted + tries);
    values = wholeNumbers && high - low > 1 ? found.filter(Number.isInteger) : found;
    // The padding before the first epoch or step may reach 0, which is neither.
    if (wholeNumbers && span[0] === 1) values = [...new Set(values.map((value) => value || 1))];
  }
  return formatTicks(values).map((label, place) => [values[place], label]);
}

/** Keeps every tick, or every second, and so on, until none is too near the next. */
function spaced(ticks: Tick[], sizeOf: (tick: Tick) => number): Tick[] {
  for (let stride = Math.ceil(ticks.length / 60); stride < ticks.length; stride++) {
    const kept = ticks.filter((_, place) => place % stride === 0);
    const clears = (tick: Tick, next: Tick) =>
      Math.abs(next.at - tick.at) >= (sizeOf(tick) + sizeOf(next)) / 2;
    if (kept.slice(1).every((next, place) => clears(kept[place], next))) return kept;
  }
  return ticks.slice(0, 1);
}

const lengthOf = ({ pixels }: Scale) => Math.abs(pixels[1] - pixels[0]);

/** Each label is centred on its tick, and lies between `left` and `right`. */
export function horizontalTicks(scale: Scale, left: number, right: number): Tick[] {
  const found = candidates(scale, Math.max(2, Math.floor(lengthOf(scale) / 70)));
  const room =
    scale.axis.kind === "level" ? Math.max(lengthOf(scale) / found.length - GAP, 44) : Infinity;
  const ticks = found
    .map(([value, label]) => ({ at: scale.at(value), label: shorten(label, room) }))
    .filter(({ at, label }) => at - widthOf(label) / 2 >= left && at + widthOf(label) / 2 <= right);
  return spaced(ticks, ({ label }) => widthOf(label) + GAP / 2);
}

/** No level's label is wider than `room`. */
export function verticalTicks(scale: Scale, room = Infinity): Tick[] {
  const found = candidates(scale, Math.max(2, Math.floor(lengthOf(scale) / 38)));
  const ticks = found.map(([value, label]) => ({ at: scale.at(value), label }));
  return spaced(ticks, () => LINE_HEIGHT).map(({ at, label }) => ({
    at,
    label: scale.axis.kind === "level" ? shorten(label, room) : label,
  }));
}
