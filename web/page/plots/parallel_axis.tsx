// One axis of the parallel coordinates, and the brush that filters the trials along it.

import { useRef, useState } from "preact/hooks";
import { describeFilter, type Filter } from "../filters";
import { NOT_SET, type Value } from "../format";
import type { Quantity } from "../quantities";
import { extent, type QuantityAxis, type Span } from "./axis";
import { DRAG_PIXELS } from "./frame";
import { pointOf } from "./hooks";
import { clamp, type Scale } from "./scale";
import { shorten, type Tick, widthOf } from "./ticks";

export interface Dimension {
  quantity: Quantity;
  axis: QuantityAxis;
  scale: Scale;
  ticks: Tick[];
  /** Where the axis stands among the others. */
  across: number;
  /** Where along it a trial goes that has no value, if any trial has none. */
  absent?: number;
}

export function positionOf({ axis, scale, absent }: Dimension, value: Value): number {
  const place = axis.place(value);
  return place === null ? (absent ?? scale.pixels[0]) : scale.pinned(place);
}

/** A brush is measured in shares of its axis, from the low end. */
const shareAt = ({ pixels }: Scale, pixel: number) => (pixel - pixels[0]) / (pixels[1] - pixels[0]);
const pixelAt = ({ pixels }: Scale, share: number) => pixels[0] + share * (pixels[1] - pixels[0]);

/** A brush that reaches an end also takes what is off the scale there. */
function filterOf({ quantity, axis, scale }: Dimension, [from, to]: Span): Filter | null {
  const valueAt = (share: number) => scale.invert(pixelAt(scale, share));
  if (axis.levels) {
    const levels = axis.levels.filter((_, place) => place >= valueAt(from) && place <= valueAt(to));
    return levels.length > 0 ? { quantity, levels } : null;
  }
  const END = 0.005;
  return {
    quantity,
    low: from <= END ? -Infinity : valueAt(from),
    high: to >= 1 - END ? Infinity : valueAt(to),
  };
}

function brushOf({ axis, scale }: Dimension, filter: Filter): Span {
  const values = "levels" in filter ? filter.levels : [filter.low, filter.high];
  const [low, high] = extent(values.map(axis.place).filter((place) => place !== null));
  const margin = axis.levels ? 0.5 : 0;
  return [shareAt(scale, scale.pinned(low - margin)), shareAt(scale, scale.pinned(high + margin))];
}

/** An arrow moves the brush by a step, or with Shift stretches it. The first makes one. */
function brushAfterKey(
  brush: Span | undefined,
  direction: number,
  step: number,
  stretch: boolean,
): Span {
  if (!brush) return direction > 0 ? [0, step] : [1 - step, 1];
  const [from, to] = brush;
  if (stretch)
    return direction > 0 ? [from, Math.min(to + step, 1)] : [Math.max(from - step, 0), to];
  const shift = clamp(direction * step, -from, 1 - to);
  return [from + shift, to + shift];
}

const DIRECTIONS: Record<string, number> = {
  ArrowUp: 1,
  ArrowRight: 1,
  ArrowDown: -1,
  ArrowLeft: -1,
};

interface Props {
  dimension: Dimension;
  upright: boolean;
  /** The widest that its title may be. */
  room: number;
  filter?: Filter;
  /** Whether the filter follows a drag, or is set only at its end. */
  follows: boolean;
  onFilter(filter: Filter | null): void;
  onPick(event: PointerEvent): void;
}

export function ParallelAxis(props: Props) {
  const { dimension, upright, room, filter, follows, onFilter } = props;
  const { quantity, axis, scale, ticks, across, absent } = dimension;
  const press = useRef<number | null>(null);
  const [dragged, setDragged] = useState<Span | null>(null);
  const brush = dragged ?? (filter && brushOf(dimension, filter));
  const step = axis.levels ? 1 / axis.levels.length : 0.125;
  const [start, end] = extent(scale.pixels);
  const REACH = 16;

  const along = (event: PointerEvent) => {
    const point = pointOf(event);
    return clamp(start - REACH + (upright ? point.y : point.x), start, end);
  };
  const dragTo = (event: PointerEvent): Span | null => {
    const [from, to] = [press.current, along(event)];
    if (from === null || Math.abs(to - from) <= DRAG_PIXELS) return null;
    return extent([shareAt(scale, from), shareAt(scale, to)]);
  };
  // A click clears the brush. If there is none, it is meant for a line that passes there.
  const release = (event: PointerEvent) => {
    if (press.current === null) return;
    const span = dragTo(event);
    if (span || filter) onFilter(span && filterOf(dimension, span));
    else props.onPick(event);
    press.current = null;
    setDragged(null);
  };
  const pressKey = (event: KeyboardEvent) => {
    const direction = DIRECTIONS[event.key];
    if (direction)
      onFilter(filterOf(dimension, brushAfterKey(brush, direction, step, event.shiftKey)));
    else if (event.key === "Escape") onFilter(null);
    else return;
    event.preventDefault();
  };

  const box = (from: number, to: number, reach: number) => {
    const [low, high] = extent([from, to]);
    return upright
      ? { left: across - reach, width: 2 * reach, top: low, height: high - low }
      : { top: across - reach, height: 2 * reach, left: low, width: high - low };
  };
  const lack = quantity.kind === "metric" ? "no score" : NOT_SET;
  const labels = absent === undefined ? ticks : [...ticks, { at: absent, label: lack }];
  // The title is bold, and so wider than it is measured to be.
  const suffix = axis.kind === "log" ? " (log)" : "";
  const title = shorten(quantity.name, room * 0.84 - widthOf(suffix)) + suffix;
  return (
    <div class={`parallel-axis ${upright ? "upright" : "flat"}`}>
      <span class="spine" style={box(start, end, 0.5)} />
      <b
        title={quantity.name}
        style={upright ? { left: across, top: 0 } : { left: 0, top: across - 26 }}
      >
        {title}
      </b>
      {brush && (
        <span class="brush" style={box(pixelAt(scale, brush[0]), pixelAt(scale, brush[1]), 7)} />
      )}
      {labels.map(({ at, label }) => (
        <span
          key={at}
          class="label"
          style={upright ? { left: across, top: at } : { left: at, top: across }}
        >
          {label}
        </span>
      ))}
      <div
        class="handle"
        style={box(start - REACH, end + REACH, REACH)}
        role="slider"
        tabIndex={0}
        aria-label={`Filter by ${quantity.name}`}
        aria-orientation={upright ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(100 * (brush?.[0] ?? 0))}
        aria-valuetext={filter ? describeFilter(filter) : "no filter"}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          press.current = along(event);
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          const span = dragTo(event);
          setDragged(span);
          if (span && follows) onFilter(filterOf(dimension, span));
        }}
        onPointerUp={release}
        onPointerCancel={() => {
          press.current = null;
          setDragged(null);
        }}
        onKeyDown={pressKey}
      />
    </div>
  );
}
