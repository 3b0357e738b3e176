import { bisectCenter } from "d3-array";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Trial } from "../data";
import { numberOf } from "../format";
import { type Axis, isOutside } from "./axis";
import { Frame, stepAlong, useFrame } from "./frame";
import type { Point } from "./hooks";
import type { Reading } from "./readout";
import { clamp, type Scale } from "./scale";
import { nearestStroke, pathOf, reachOf, type Stroke } from "./strokes";
import type { Tone } from "./tones";

/** A trial's curve, or its point, in the units of the axes. */
export interface Mark {
  trial: Trial;
  x: number[];
  y: number[];
}

interface Props {
  x: Axis;
  y: Axis;
  height: number;
  label: string;
  /** The best is first. They are painted again only if this is another array. */
  marks: Mark[];
  toneOf(trial: Trial): Tone;
  /** The selected trial's marks, which need not be among the others. */
  chosen: Mark[];
  /** Whether a mark stands for the selected trial. */
  isChosen(mark: Mark): boolean;
  /** The level of the baseline, which is drawn if the axis reaches it. */
  baseline?: number;
  describe(mark: Mark, place: number): Reading["rows"];
  onSelect(trial: Trial): void;
  /** Draws more over the marks. */
  annotate?(x: Scale, y: Scale): ComponentChildren;
}

export const nameOf = (trial: Trial) =>
  `Trial ${numberOf(trial)}${trial.state === "completed" ? "" : `, ${trial.state}`}`;

/** Many trials' curves or points, any of which can be selected. */
export function TrialPlot(props: Props) {
  const { marks, toneOf, chosen, isChosen, baseline, onSelect } = props;
  const frame = useFrame(props.x, props.y, props.height);
  const { x, y } = frame;
  const zoomed = frame.zoom.x !== undefined || frame.zoom.y !== undefined;
  const [cursor, setCursor] = useState<{ mark: Mark; place: number } | null>(null);

  // A lone point that is off the scale is pinned to its edge, unless the user has zoomed away.
  const strokeOf = (mark: Mark): Stroke => {
    const first = mark.y[0];
    if (mark.x.length > 1 || zoomed) return { x: mark.x.map(x.at), y: mark.y.map(y.at) };
    const beyond = isOutside(first, y.axis) ? (first > y.axis.span[1] ? -1 : 1) : 0;
    const edge = beyond < 0 ? 0 : frame.innerHeight;
    return { x: [x.pinned(mark.x[0])], y: [beyond ? edge : y.at(first)], beyond };
  };
  const strokes = useMemo(() => (frame.width > 0 ? marks.map(strokeOf) : []), [marks, x, y]);
  const tones = useMemo(() => marks.map(({ trial }) => toneOf(trial)), [marks, toneOf]);
  const painting = { strokes, tones };

  const find = (point: Point | null, event?: PointerEvent) => {
    const mark = point && event && marks[nearestStroke(painting, point, reachOf(event))];
    return point && mark ? { mark, place: bisectCenter(mark.x, x.invert(point.x)) } : null;
  };
  const choose = (mark?: Mark, place = 0) => {
    if (!mark) return;
    if (!isChosen(mark)) onSelect(mark.trial);
    setCursor({ mark, place: Math.min(place, mark.x.length - 1) });
  };
  // Up and down go through the trials by rank. Left and right go along a curve, or across points.
  const step = (key: string) => {
    const shown = marks.filter((_, place) => tones[place] !== "faint");
    if (key === "ArrowUp" || key === "ArrowDown") {
      const to =
        key === "ArrowUp" ? shown.findIndex(isChosen) - 1 : shown.findLastIndex(isChosen) + 1;
      choose(shown[clamp(to, 0, shown.length - 1)], cursor?.place);
      return true;
    }
    const curve = chosen.find((mark) => mark.x.length > 1);
    const across = shown.toSorted((a, b) => a.x[0] - b.x[0]);
    const from = curve ? (cursor?.place ?? -1) : across.findIndex(isChosen);
    const to = stepAlong(key, from, (curve?.x ?? across).length);
    if (to !== null) choose(curve ?? across[to], to);
    return to !== null;
  };

  const highlight = (mark: Mark, look: string) => {
    const stroke = strokeOf(mark);
    return stroke.x.length > 1 ? (
      <path class={`line ${look}`} d={pathOf(stroke)} />
    ) : (
      <circle
        class={`dot ${look}`}
        cx={stroke.x[0]}
        cy={stroke.y[0] - 5 * (stroke.beyond ?? 0)}
        r={5}
      />
    );
  };
  const reading = cursor && {
    x: x.pinned(cursor.mark.x[cursor.place]),
    y: y.pinned(cursor.mark.y[cursor.place]),
    title: nameOf(cursor.mark.trial),
    rows: props.describe(cursor.mark, cursor.place),
  };

  return (
    <Frame
      frame={frame}
      label={props.label}
      painting={painting}
      reading={reading ?? undefined}
      onPoint={(point, event) => setCursor(find(point, event))}
      onPick={(point, event) => {
        const found = find(point, event);
        choose(found?.mark, found?.place);
      }}
      onKey={step}
    >
      {baseline !== undefined && !isOutside(baseline, y.axis) && (
        <g class="baseline">
          <path class="line" d={`M0 ${y.at(baseline)}H${frame.innerWidth}`} />
        </g>
      )}
      {cursor && highlight(cursor.mark, "pointed")}
      {chosen.map((mark) => highlight(mark, "chosen"))}
      {props.annotate?.(x, y)}
      {reading && <circle class="pointer" cx={reading.x} cy={reading.y} r={3} />}
    </Frame>
  );
}
