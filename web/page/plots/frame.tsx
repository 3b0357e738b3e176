// What every plot with two axes shares: its ticks, its zoom, and the pointer and the keys.

import type { ComponentChildren } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { type Axis, extent, type Span } from "./axis";
import { type Point, pointOf, useWidth } from "./hooks";
import { savePicture } from "./picture";
import { type Reading, Readout } from "./readout";
import { clamp, makeScale, type Scale } from "./scale";
import { type Painting, Strokes } from "./strokes";
import { horizontalTicks, shorten, verticalTicks, widthOf } from "./ticks";

const TOP = 8;
const RIGHT = 10;
/** A press that moves further than this is a drag. */
export const DRAG_PIXELS = 6;

interface Zoom {
  x?: Span;
  y?: Span;
}

/** The pixels of `x` and `y` count from the corner of the area between the axes. */
export function useFrame(xAxis: Axis, yAxis: Axis, height: number, xPadding = 0.04) {
  const [element, width] = useWidth();
  const [zoom, setZoom] = useState<Zoom>({});
  const layout = useMemo(() => {
    const innerHeight = height - TOP - (xAxis.title ? 38 : 22);
    const y = makeScale(yAxis, [innerHeight, 0], 0.06, zoom.y);
    const yTicks = verticalTicks(y);
    const left = Math.ceil(Math.max(20, ...yTicks.map(({ label }) => widthOf(label)))) + 8;
    const innerWidth = Math.max(width - left - RIGHT, 1);
    const x = makeScale(xAxis, [0, innerWidth], xPadding, zoom.x);
    const xTicks = horizontalTicks(x, -left, innerWidth + RIGHT);
    return { x, y, xTicks, yTicks, left, innerWidth, innerHeight };
  }, [xAxis, yAxis, width, height, xPadding, zoom]);
  return { ...layout, element, width, height, zoom, setZoom };
}

type Layout = ReturnType<typeof useFrame>;

interface Props {
  frame: Layout;
  label: string;
  painting?: Painting;
  reading?: Reading;
  /** The pointer has moved to a point, or has left. */
  onPoint(point: Point | null, event?: PointerEvent): void;
  onPick?(point: Point, event: PointerEvent): void;
  /** Returns whether the key meant something. */
  onKey(key: string): boolean;
  children: ComponentChildren;
}

function Axes({ frame }: { frame: Layout }) {
  const { x, xTicks, yTicks, innerWidth, innerHeight, left, width, height } = frame;
  return (
    <svg width={width} height={height} aria-hidden="true">
      <g transform={`translate(${left} ${TOP})`}>
        {yTicks.map(({ at, label }) => (
          <g key={at} class="tick y">
            <line x2={innerWidth} y1={at} y2={at} />
            <text x={-6} y={at + 4}>
              {label}
            </text>
          </g>
        ))}
        <line class="rule" x2={innerWidth} y1={innerHeight} y2={innerHeight} />
        {xTicks.map(({ at, label }) => (
          <g key={at} class="tick x">
            <line x1={at} x2={at} y1={innerHeight} y2={innerHeight + 4} />
            <text x={at} y={innerHeight + 16}>
              {label}
            </text>
          </g>
        ))}
        {x.axis.title && (
          <text class="axis-title" x={innerWidth / 2} y={innerHeight + 33}>
            {shorten(x.axis.title + (x.axis.kind === "log" ? " (log)" : ""), innerWidth)}
          </text>
        )}
      </g>
    </svg>
  );
}

const spanBetween = (scale: Scale, from: number, to: number): Span =>
  extent([scale.invert(from), scale.invert(to)]);

/** A zoom beyond the digits of a number would leave nothing to draw. */
const isUsable = (span?: Span) => !span || span[1] - span[0] > 1e-12 * Math.abs(span[0]);

export function Frame({
  frame,
  label,
  painting,
  reading,
  onPoint,
  onPick,
  onKey,
  children,
}: Props) {
  const { x, y, left, innerWidth, innerHeight, zoom } = frame;
  const press = useRef<Point | null>(null);
  const [box, setBox] = useState<[from: Point, to: Point] | null>(null);

  const setZoom = (next: Zoom) => isUsable(next.x) && isUsable(next.y) && frame.setZoom(next);
  const zoomIn = () => {
    const middle = clamp(reading?.x ?? innerWidth / 2, innerWidth / 4, (3 * innerWidth) / 4);
    setZoom({ ...zoom, x: spanBetween(x, middle - innerWidth / 4, middle + innerWidth / 4) });
  };
  const within = (event: PointerEvent): Point => {
    const point = pointOf(event);
    return { x: clamp(point.x - left, 0, innerWidth), y: clamp(point.y - TOP, 0, innerHeight) };
  };
  // A drag that is nearly flat zooms only across, and one that is nearly upright only up.
  const boxOf = (from: Point, to: Point): [Point, Point] => {
    const [wide, tall] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
    if (tall < 20 && wide >= tall)
      return [
        { x: from.x, y: 0 },
        { x: to.x, y: innerHeight },
      ];
    return wide < 20
      ? [
          { x: 0, y: from.y },
          { x: innerWidth, y: to.y },
        ]
      : [from, to];
  };
  const isDrag = (from: Point, to: Point) => Math.hypot(to.x - from.x, to.y - from.y) > DRAG_PIXELS;

  // Only a mouse zooms by dragging. A finger reads values sideways, and scrolls the page otherwise.
  const move = (event: PointerEvent) => {
    const [from, to] = [press.current, within(event)];
    const zooming = from && event.pointerType === "mouse" && isDrag(from, to);
    setBox(zooming ? boxOf(from, to) : null);
    onPoint(zooming ? null : to, event);
  };
  const release = (event: PointerEvent) => {
    const [from, to] = [press.current, within(event)];
    if (from && !isDrag(from, to)) {
      onPoint(to, event);
      onPick?.(to, event);
    } else if (from && event.pointerType === "mouse") {
      const [a, b] = boxOf(from, to);
      setZoom({
        x: b.x - a.x === innerWidth ? zoom.x : spanBetween(x, a.x, b.x),
        y: b.y - a.y === innerHeight ? zoom.y : spanBetween(y, a.y, b.y),
      });
    }
    press.current = null;
    setBox(null);
  };
  const pressKey = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") zoomIn();
    else if (event.key === "-" || event.key === "Escape") setZoom({});
    else if (!onKey(event.key)) return;
    event.preventDefault();
  };

  return (
    <div class="plot" ref={frame.element} style={{ height: frame.height }}>
      {frame.width > 0 && (
        <>
          <Axes frame={frame} />
          {painting && (
            <Strokes
              painting={painting}
              left={left}
              top={TOP}
              width={innerWidth}
              height={innerHeight}
            />
          )}
          <svg
            class="marks"
            style={{ left, top: TOP }}
            width={innerWidth}
            height={innerHeight}
            aria-hidden="true"
          >
            {children}
            {box && (
              <path
                class="brush"
                d={`M${box[0].x} ${box[0].y}H${box[1].x}V${box[1].y}H${box[0].x}Z`}
              />
            )}
          </svg>
        </>
      )}
      <div
        class="surface"
        role="application"
        aria-label={`${label}. The arrow keys read it, and plus and minus zoom.`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes the keys.
        tabIndex={0}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          press.current = within(event);
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={move}
        onPointerUp={release}
        onPointerCancel={() => {
          press.current = null;
          onPoint(null);
        }}
        onPointerLeave={(event) => event.pointerType === "mouse" && onPoint(null)}
        onBlur={() => onPoint(null)}
        onDblClick={() => setZoom({})}
        onKeyDown={pressKey}
      />
      <div class="zoom">
        {(zoom.x || zoom.y) && (
          <button type="button" class="reset" onClick={() => setZoom({})}>
            Reset zoom
          </button>
        )}
        <button
          type="button"
          class="closer"
          aria-label="Zoom in"
          onMouseDown={(event) => event.preventDefault()}
          onClick={zoomIn}
        >
          +
        </button>
      </div>
      <button
        type="button"
        class="save"
        aria-label="Save as PNG"
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => savePicture(frame.element.current as HTMLElement, label)}
      >
        ↓ PNG
      </button>
      <Readout reading={reading && { ...reading, x: reading.x + left }} width={frame.width} />
    </div>
  );
}

/** The place that an arrow key, Home or End moves to among so many, or null for another key. */
export function stepAlong(key: string, from: number, places: number): number | null {
  const targets: Record<string, number> = {
    ArrowLeft: from < 0 ? places - 1 : from - 1,
    ArrowRight: from + 1,
    Home: 0,
    End: places - 1,
  };
  return key in targets && places > 0 ? clamp(targets[key], 0, places - 1) : null;
}
