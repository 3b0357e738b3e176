import type { Point } from "./hooks";

export interface Reading extends Point {
  title: string;
  rows: [name: string, value: string][];
}

/** The values at a point of a plot. It sits on whichever side of that point has more room. */
export function Readout({ reading, width }: { reading?: Reading; width: number }) {
  const side = ({ x }: Point) => (x < width / 2 ? { left: x + 14 } : { right: width - x + 14 });
  return (
    <div aria-live="polite">
      {reading && (
        <div class="readout" style={{ top: Math.max(reading.y - 50, 0), ...side(reading) }}>
          <b>{reading.title}</b>
          <dl>
            {reading.rows.map(([name, value]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
        </div>
      )}
    </div>
  );
}
