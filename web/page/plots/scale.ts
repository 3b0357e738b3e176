import type { Axis, Span } from "./axis";

/** An axis, laid over some pixels. */
export interface Scale {
  axis: Axis;
  /** The values at the two ends of `pixels`. */
  domain: Span;
  pixels: Span;
  /** A value that is far outside the domain comes out outside the pixels, but not far. */
  at(value: number): number;
  /** The same, but never outside the pixels. */
  pinned(value: number): number;
  invert(pixel: number): number;
}

export const clamp = (value: number, low: number, high: number) =>
  Math.min(Math.max(value, low), high);

const same = (value: number) => value;

/** Shows `zoom`, or else the axis' span with a share of it as padding at each end. */
export function makeScale(axis: Axis, pixels: Span, padding: number, zoom?: Span): Scale {
  const log = axis.kind === "log" && (!zoom || zoom[0] > 0);
  const [forward, back] = log ? [Math.log, Math.exp] : [same, same];
  let [low, high] = (zoom ?? axis.span).map((value) => forward(value));
  if (!zoom) {
    const room = axis.kind === "level" ? 0.5 : (high - low) * padding;
    const margin = room > 0 || high > low ? room : Math.abs(low) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const [start, end] = pixels;
  const share = (value: number) =>
    log && value <= 0 ? -20 : (forward(value) - low) / (high - low);
  return {
    axis,
    domain: [back(low), back(high)],
    pixels,
    at: (value) => start + clamp(share(value), -1000, 1000) * (end - start),
    pinned: (value) => start + clamp(share(value), 0, 1) * (end - start),
    invert: (pixel) => back(low + ((pixel - start) / (end - start)) * (high - low)),
  };
}
