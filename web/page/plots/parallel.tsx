import { useMemo, useState } from "preact/hooks";
import type { Trial } from "../data";
import { isCrowded } from "../listing";
import type { Quantity } from "../quantities";
import type { Scene } from "../scene";
import { quantityAxis, type Span } from "./axis";
import { type Point, pointOf, useMedia, useWidth } from "./hooks";
import { type Dimension, ParallelAxis, positionOf } from "./parallel_axis";
import { Readout } from "./readout";
import { makeScale } from "./scale";
import { nearestStroke, pathOf, reachOf, type Stroke, Strokes } from "./strokes";
import { horizontalTicks, verticalTicks } from "./ticks";
import { nameOf } from "./trial_plot";

const UPRIGHT_HEIGHT = 290;
const LEAST_COLUMN = 100;
const ROW = 68;
const ABSENT_ROOM = 76;

function layOut(quantities: Quantity[], trials: Trial[], width: number, upright: boolean) {
  // The labels are to the right of an upright axis, so the last needs more room than the first.
  const [first, last] = [66, width - 76];
  const column = (last - first) / (quantities.length - 1);
  return quantities.map((quantity, place): Dimension => {
    const values = trials.map(quantity.of);
    const axis = quantityAxis(quantity, values);
    // The trials that lack a value go beyond the low end, unless that would make them look best.
    const room = !axis.levels && values.includes(null) ? ABSENT_ROOM : 0;
    const beyondHigh = quantity.kind === "metric" && !quantity.higherIsBetter;
    const [low, high] = upright ? [UPRIGHT_HEIGHT - 10, 30] : [4, width - 4];
    const inwards = (pixels: number) => (upright ? -0.4 : 1) * pixels;
    const pixels: Span = beyondHigh ? [low, high - inwards(room)] : [low + inwards(room), high];
    const scale = makeScale(axis, pixels, 0.03);
    const margin = upright ? 0 : 24;
    const absent = room > 0 ? (beyondHigh ? high - margin : low + margin) : undefined;
    if (upright) {
      const widest = Math.min(column - 24, place === quantities.length - 1 ? 68 : 160);
      const ticks = verticalTicks(scale, widest);
      return { quantity, axis, scale, ticks, across: first + place * column, absent };
    }
    const reach = room > 0 ? 14 : 4;
    const ticks = horizontalTicks(
      scale,
      Math.max(pixels[0] - reach, 0),
      Math.min(pixels[1] + reach, width),
    );
    return { quantity, axis, scale, ticks, across: 30 + place * ROW, absent };
  });
}

/**
 * A line for each trial, across an axis for each of two or more quantities. The axes lie flat if
 * there is little room or no mouse, so that a swipe up or down still scrolls the page.
 */
export function Parallel(props: { scene: Scene; quantities: Quantity[]; trials: Trial[] }) {
  const { scene, quantities, trials } = props;
  const [element, width] = useWidth();
  const touch = useMedia("(pointer: coarse)");
  const upright = !touch && width >= Math.max(LEAST_COLUMN * quantities.length, 480);
  const height = upright ? UPRIGHT_HEIGHT : quantities.length * ROW - 12;
  const [pointed, setPointed] = useState<(Point & { trial: Trial }) | null>(null);

  const dimensions = useMemo(
    () => (width > 0 ? layOut(quantities, trials, width, upright) : []),
    [quantities, trials, width, upright],
  );
  const strokeOf = (trial: Trial): Stroke => {
    const along = dimensions.map((each) => positionOf(each, each.quantity.of(trial)));
    const across = dimensions.map((each) => each.across);
    return { x: upright ? across : along, y: upright ? along : across };
  };
  const strokes = useMemo(() => (dimensions.length > 0 ? trials.map(strokeOf) : []), [dimensions]);
  const tones = useMemo(() => trials.map(scene.toneOf), [trials, scene.toneOf]);
  const painting = { strokes, tones };
  const find = (event: PointerEvent) => {
    const point = pointOf(event, element.current);
    const trial = trials[nearestStroke(painting, point, reachOf(event))];
    return trial ? { ...point, trial } : null;
  };
  const pick = (event: PointerEvent) => {
    const found = find(event);
    if (found) scene.select(found.trial.id);
  };
  // A trial that is not among those drawn may have a value that its axis has no place for.
  const fits = (trial: Trial) =>
    dimensions.every(
      ({ axis, quantity }) => !axis.levels || axis.place(quantity.of(trial)) !== null,
    );

  return (
    <div class="plot parallel" ref={element} style={{ height }}>
      <Strokes painting={painting} width={width} height={height} />
      <svg class="marks" width={width} height={height} aria-hidden="true">
        {pointed && <path class="line pointed" d={pathOf(strokeOf(pointed.trial))} />}
        {scene.selected && fits(scene.selected) && (
          <path class="line chosen" d={pathOf(strokeOf(scene.selected))} />
        )}
      </svg>
      <div
        class="surface"
        onPointerMove={(event) => event.pointerType === "mouse" && setPointed(find(event))}
        onPointerLeave={() => setPointed(null)}
        onPointerUp={pick}
      />
      {dimensions.map((dimension) => (
        <ParallelAxis
          key={dimension.quantity.key}
          dimension={dimension}
          upright={upright}
          room={upright ? Math.min(dimensions[1].across - dimensions[0].across, 132) : width - 40}
          filter={scene.filters.find(({ quantity }) => quantity.key === dimension.quantity.key)}
          follows={!isCrowded(scene.listing)}
          onPick={pick}
          onFilter={(filter) => scene.setFilter(dimension.quantity, filter)}
        />
      ))}
      <Readout
        width={width}
        reading={
          pointed
            ? {
                ...pointed,
                title: nameOf(pointed.trial),
                rows: quantities
                  .slice(-8)
                  .map(({ name, of, format }) => [name, format(of(pointed.trial))]),
              }
            : undefined
        }
      />
    </div>
  );
}
