// The many marks of a plot. They are painted on a canvas, which a new selection leaves as it is.

import { useLayoutEffect, useRef } from "preact/hooks";
import { type Point, useMedia } from "./hooks";
import { TONES, type Tone } from "./tones";

/** A line through some pixels, or a dot if there is only one. */
export interface Stroke {
  x: number[];
  y: number[];
  /** A dot that is pinned to an edge is a triangle, which points up for -1 and down for 1. */
  beyond?: number;
}

/** A filter changes only the tones, so they are kept apart from the pixels. */
export interface Painting {
  strokes: Stroke[];
  tones: Tone[];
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

function paintLines(context: CanvasRenderingContext2D, lines: Stroke[], perPath: number) {
  for (let first = 0; first < lines.length; first += perPath) {
    context.beginPath();
    for (const { x, y } of lines.slice(first, first + perPath)) {
      context.moveTo(x[0], y[0]);
      for (let place = 1; place < x.length; place++) context.lineTo(x[place], y[place]);
    }
    context.stroke();
  }
}

function paintDot(context: CanvasRenderingContext2D, { x, y, beyond }: Stroke, radius: number) {
  context.beginPath();
  if (beyond) {
    context.moveTo(x[0], y[0]);
    context.lineTo(x[0] - 5, y[0] - 8 * beyond);
    context.lineTo(x[0] + 5, y[0] - 8 * beyond);
  } else {
    context.arc(x[0], y[0], radius, 0, 2 * Math.PI);
  }
  context.fill();
}

function paint(
  canvas: HTMLCanvasElement,
  { strokes, tones }: Painting,
  width: number,
  height: number,
) {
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
  for (const tone of TONES) {
    context.strokeStyle = context.fillStyle = style.getPropertyValue(`--${tone}`);
    const own = strokes.filter((_, place) => tones[place] === tone);
    // The lines that a filter leaves out are only a backdrop, which a sample of them makes as well.
    const stride = tone === "faint" ? Math.ceil(own.length / 500) : 1;
    const lines = own.filter(({ x }, place) => x.length > 1 && place % stride === 0);
    paintLines(context, lines, crowded ? 50 : 1);
    for (const dot of own) if (dot.x.length === 1) paintDot(context, dot, crowded ? 2 : 3.5);
  }
}

export function Strokes(props: {
  painting: Painting;
  left?: number;
  top?: number;
  width: number;
  height: number;
}) {
  const { painting, left = 0, top = 0, width, height } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const dark = useMedia("(prefers-color-scheme: dark)");
  useLayoutEffect(
    () => paint(canvas.current as HTMLCanvasElement, painting, width, height),
    [painting.strokes, painting.tones, width, height, dark],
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
export function nearestStroke({ strokes, tones }: Painting, to: Point, reach: number): number {
  let [nearest, least] = [-1, reach];
  strokes.forEach(({ x, y }, place) => {
    if (tones[place] === "faint") return;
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
