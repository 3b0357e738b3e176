import { useMemo, useState } from "preact/hooks";
import type { Trial } from "../data";
import { compare, isDrawn, NOT_SET, numberOf, type Value } from "../format";
import { clamp } from "../plots/scale";
import type { Quantity } from "../quantities";
import { type Scene, shadesOf } from "../scene";
import { shaded } from "./confusion";
import { Card, Choice, useLastSeen } from "./parts";

const MOST_BANDS = 8;

interface Bands {
  labels: string[];
  /** The band of each value. */
  places: Map<Value, number>;
}

/**
 * A band for each of a few values. Many or drawn values share bands, in their order, and then there
 * are only as many as the trials can fill. Trials that lack the parameter have a band of their own.
 */
function bandsOf({ of, format }: Quantity, trials: Trial[]): Bands {
  const all = [...new Set(trials.map(of))].sort(compare);
  const values = all.filter((value) => value !== null);
  const fillable = clamp(Math.round(Math.sqrt(trials.length / 2)), 2, 6);
  const shared = values.length > MOST_BANDS || values.some(isDrawn);
  const bands = shared ? Math.min(fillable, values.length) : values.length;
  const members: Value[][] = Array.from({ length: bands }, () => []);
  values.forEach((value, rank) => {
    members[Math.floor((rank * bands) / values.length)].push(value);
  });
  if (all.includes(null)) members.push([null]);
  const brief = (value: Value) => {
    if (value === null) return NOT_SET;
    if (!isDrawn(value)) return format(value);
    const rounded = Number((value as number).toPrecision(3));
    return Math.abs(rounded) < 0.001 ? rounded.toExponential() : format(rounded);
  };
  return {
    labels: members.map((band) =>
      [...new Set([band[0], band[band.length - 1]].map(brief))].join(" to "),
    ),
    places: new Map(members.flatMap((band, place) => band.map((value) => [value, place]))),
  };
}

/** The best score for each pair of two parameters' values. The parameters are two or more. */
export function HeatMap(props: { scene: Scene; score: Quantity; parameters: Quantity[] }) {
  const { scene, score, parameters } = useLastSeen("heat-map", props);
  const [keys, setKeys] = useState<{ rows?: string; columns?: string }>({});
  const down = parameters.find(({ key }) => key === keys.rows) ?? parameters[0];
  const others = parameters.filter((parameter) => parameter !== down);
  const across = others.find(({ key }) => key === keys.columns) ?? others[0];
  const { trials } = scene.listing;

  const { rows, columns, cells, shades } = useMemo(() => {
    const [rows, columns] = [bandsOf(down, trials), bandsOf(across, trials)];
    const cells = rows.labels.map(() => columns.labels.map((): Trial | undefined => undefined));
    // The trials are best first, so a cell with no score gets one that says why.
    for (const trial of trials.filter(scene.passes))
      cells[rows.places.get(down.of(trial)) ?? 0][columns.places.get(across.of(trial)) ?? 0] ??=
        trial;
    const scores = cells.flat().map((trial) => trial && score.of(trial));
    return {
      rows,
      columns,
      cells,
      shades: shadesOf(
        scores.filter((value) => typeof value === "number"),
        score.higherIsBetter,
      ),
    };
  }, [trials, down, across, score, scene.passes]);

  const { selected } = scene;
  const cell = (trial: Trial | undefined, row: number, column: number) => {
    if (!trial) return null;
    const value = score.of(trial);
    const shade = shades.get(value as number);
    const holdsSelected =
      selected &&
      rows.places.get(down.of(selected)) === row &&
      columns.places.get(across.of(selected)) === column;
    return (
      <button
        type="button"
        class={value === null ? trial.state : ""}
        style={shade === undefined ? undefined : shaded(shades.size > 1 ? 1 - shade : 0.3)}
        aria-pressed={holdsSelected}
        title={`Trial ${numberOf(trial)}`}
        onClick={() => scene.select(trial.id)}
      >
        {value === null ? trial.state : score.format(value)}
      </button>
    );
  };
  const colours =
    shades.size > 1 ? "A stronger colour is better, by order alone." : "They are all equal.";
  return (
    <Card
      id="heat-map"
      title="Two parameters together"
      caption={`The best ${score.name} in each cell. ${colours}`}
      controls={
        <>
          <Choice
            label="Rows"
            options={parameters}
            value={down}
            onChoose={(rows) => setKeys({ rows, columns: across.key })}
          />
          by
          <Choice
            label="Columns"
            options={others}
            value={across}
            onChoose={(columns) => setKeys({ rows: down.key, columns })}
          />
        </>
      }
    >
      <div class="scroller">
        <table class="heat">
          <thead>
            <tr>
              <td />
              <td class="name" colSpan={columns.labels.length}>
                {across.name}
              </td>
            </tr>
            <tr>
              <td class="name">{down.name}</td>
              {columns.labels.map((label, column) => (
                <th key={column} scope="col" title={label}>
                  <span>{label}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {cells.map((line, row) => (
              <tr key={row}>
                <th scope="row" title={rows.labels[row]}>
                  <span>{rows.labels[row]}</span>
                </th>
                {line.map((trial, column) => (
                  <td key={column}>{cell(trial, row, column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
