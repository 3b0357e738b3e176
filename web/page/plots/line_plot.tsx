import { bisectCenter } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import type { Axis } from "./axis";
import { Frame, stepAlong, useFrame } from "./frame";
import type { Reading } from "./readout";
import { pathOf } from "./strokes";

export interface Points {
  x: number[];
  /** Null is a gap. */
  y: (number | null)[];
}

export interface Line extends Points {
  name: string;
  look: "actual" | "forecast" | "baseline";
  /** What to draw, if that is more than the points that can be read. */
  drawn?: Points;
}

/** Its first point only anchors it to the line that it follows. */
export interface Band {
  name: string;
  x: number[];
  low: number[];
  high: number[];
}

export interface Lines {
  x: Axis;
  y: Axis;
  /** Later lines are drawn over earlier ones. */
  lines: Line[];
  band?: Band;
  nameOf(x: number): string;
  format(y: number): string;
}

const MOST_DOTS = 30;

function valuesAt({ lines, band, format }: Lines, x: number): Reading["rows"] {
  const rows: Reading["rows"] = lines.toReversed().flatMap((line) => {
    const value = line.y[line.x.indexOf(x)];
    return typeof value === "number" ? [[line.name, format(value)]] : [];
  });
  const at = band?.x.indexOf(x) ?? -1;
  if (band && at > 0) rows.push([band.name, `${format(band.low[at])} to ${format(band.high[at])}`]);
  return rows;
}

/** A few named lines, whose values are read together. `plot` must not be made anew at each call. */
export function LinePlot({ plot, height, label }: { plot: Lines; height: number; label: string }) {
  const { lines, band } = plot;
  const frame = useFrame(plot.x, plot.y, height, 0.015);
  const { x, y } = frame;
  const [cursor, setCursor] = useState<number | null>(null);
  const stops = useMemo(
    () =>
      [...new Set(lines.flatMap((line) => line.x))]
        .filter((value) => value >= x.domain[0] && value <= x.domain[1])
        .sort((a, b) => a - b),
    [lines, x],
  );

  const marks = useMemo(() => {
    const trace = (points: Points) =>
      pathOf({ x: points.x.map(x.at), y: points.y.map((v) => (v === null ? null : y.at(v))) });
    return (
      <>
        {band && (
          <>
            <line class="now" x1={x.at(band.x[0])} x2={x.at(band.x[0])} y2={frame.innerHeight} />
            <path
              class="band"
              d={trace({
                x: [...band.x, ...band.x.toReversed()],
                y: [...band.high, ...band.low.toReversed()],
              })}
            />
          </>
        )}
        {lines.map((line) => (
          <g key={line.name} class={line.look}>
            <path class="line" d={trace(line.drawn ?? line)} />
            {line.x.length <= MOST_DOTS &&
              line.y.map(
                (value, at) =>
                  value !== null && (
                    <circle key={at} cx={x.at(line.x[at])} cy={y.at(value)} r={2.5} />
                  ),
              )}
          </g>
        ))}
      </>
    );
  }, [lines, band, x, y, frame.innerHeight]);

  const reading: Reading | undefined =
    cursor !== null && stops.includes(cursor)
      ? { x: x.at(cursor), y: 60, title: plot.nameOf(cursor), rows: valuesAt(plot, cursor) }
      : undefined;
  const step = (key: string) => {
    const place = stepAlong(key, cursor === null ? -1 : stops.indexOf(cursor), stops.length);
    if (place !== null) setCursor(stops[place]);
    return place !== null;
  };

  return (
    <>
      <p class="legend">
        {plot.y.title && <b>{plot.y.title}</b>}
        {lines.toReversed().map(({ name, look }) => (
          <span key={name} class={`key ${look}`}>
            {name}
          </span>
        ))}
        {band && <span class="key interval">{band.name}</span>}
      </p>
      <Frame
        frame={frame}
        label={label}
        reading={reading}
        onPoint={(point) =>
          setCursor(point && (stops[bisectCenter(stops, x.invert(point.x))] ?? null))
        }
        onKey={step}
      >
        {marks}
        {reading && <line class="cursor" x1={reading.x} x2={reading.x} y2={frame.innerHeight} />}
      </Frame>
    </>
  );
}
