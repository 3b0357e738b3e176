// The many marks of a plot. They are painted on a canvas, which a new selection leaves as it is.

import { group } from "d3-array";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Point, useMedia } from "./hooks";
import { TONES, type Tone } from "./tones";

/** A line through some pixels, or a dot if there is only one. */
export interface Stroke {
  x: number[];
  y: number[];
  tone: Tone;
  /** A dot that is pinned to an edge is a triangle, which points up for -1 and down for 1. */
  beyond?: number;
}

export function pathOf({ x, y }: { x: number[]; y: (number | null)[] }): string {
  let path = "";
  y.forEach((height, place) => {
    if (height === null) return;
    const joined = place > 0 && y[place - 1] !== null;
    // A point between two gaps shows as the round cap of a line of no length.
    path += `${joined ? "L" : "M"}${x[place].toFixed(1)} ${height.toFixed(1)}${joined ? "" : "h0"}`;
  });
  return path;
}

function paintStroke(context: CanvasRenderingContext2D, { x, y, beyond }: Stroke, radius: number) {
  context.beginPath();
  if (x.length > 1) {
    for (let place = 0; place < x.length; place++) context.lineTo(x[place], y[place]);
    context.stroke();
    return;
  }
  if (beyond) {
    context.moveTo(x[0], y[0]);
    context.lineTo(x[0] - 5, y[0] - 8 * beyond);
    context.lineTo(x[0] + 5, y[0] - 8 * beyond);
  } else {
    context.arc(x[0], y[0], radius, 0, 2 * Math.PI);
  }
  context.fill();
}

function paint(canvas: HTMLCanvasElement, strokes: Stroke[], width: number, height: number) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const crowded = strokes.length > 300;
  // A line of one pixel is far quicker to paint than a wider one.
  context.lineWidth = crowded ? 1 / devicePixelRatio : strokes.length > 40 ? 1.1 : 1.5;
  context.globalAlpha = crowded ? 0.35 : 0.85;
  context.lineJoin = "round";
  const byTone = group(strokes, (stroke) => stroke.tone);
  for (const tone of TONES) {
    context.strokeStyle = context.fillStyle = style.getPropertyValue(`--${tone}`);
    for (const stroke of byTone.get(tone) ?? []) paintStroke(context, stroke, crowded ? 2 : 3.5);
  }
}

export function Strokes(props: {
  strokes: Stroke[];
  left?: number;
  top?: number;
  width: number;
  height: number;
}) {
  const { strokes, left = 0, top = 0, width, height } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useMedia("(prefers-color-scheme: dark)");
  useLayoutEffect(
    () => paint(canvas.current as HTMLCanvasElement, strokes, width, height),
    [strokes, width, height, dark],
  );
  return <canvas ref={canvas} style={{ left, top, width, height }} />;
}

function distanceToSegment(to: Point, x0: number, y0: number, x1: number, y1: number): number {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const along = ((to.x - x0) * dx + (to.y - y0) * dy) / (dx * dx + dy * dy) || 0;
  const share = Math.min(Math.max(along, 0), 1);
  return Math.sqrt((x0 + share * dx - to.x) ** 2 + (y0 + share * dy - to.y) ** 2);
}

/** The place of the nearest stroke within reach that is not faint, or -1. Ties go to the first. */
export function nearestStroke(strokes: Stroke[], to: Point, reach: number): number {
  let [nearest, least] = [-1, reach];
  strokes.forEach(({ x, y, tone }, place) => {
    if (tone === "faint") return;
    for (let at = 0; at < Math.max(x.length - 1, 1); at++) {
      const next = Math.min(at + 1, x.length - 1);
      const distance = distanceToSegment(to, x[at], y[at], x[next], y[next]);
      if (distance < least) [nearest, least] = [place, distance];
    }
  });
  return nearest;
}

/** A finger covers more than a mouse does. */
export const reachOf = (event: PointerEvent) => (event.pointerType === "mouse" ? 12 : 24);
