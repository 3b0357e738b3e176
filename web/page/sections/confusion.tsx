import type { Confusion as Counts } from "../data";
import { count } from "../format";
import { Card } from "./parts";

/** The style of a cell that is shaded by a share from 0 to 1. */
export function shaded(share: number) {
  return {
    background: `color-mix(in oklab, var(--heat) ${Math.round(6 + 94 * share)}%, var(--card))`,
    color: share > 0.55 ? "var(--on-heat)" : undefined,
  };
}

/** Each row is shaded by its own total, so that a rare class shows. */
export function Confusion({ confusion, subject }: { confusion: Counts; subject: string }) {
  const { classes, counts, part } = confusion;
  const longest = Math.max(...classes.map((name) => name.length));
  return (
    <Card
      id="confusion"
      title="Confusion matrix"
      caption={`${subject}, on the ${part} part. A row is an actual class, and a column is a guess.`}
    >
      <div class="scroller">
        <table
          class={`matrix ${longest > 5 ? "long-names" : ""} ${classes.length > 12 ? "crowded" : ""}`}
        >
          <thead>
            <tr>
              <td />
              {classes.map((name) => (
                <th key={name} scope="col">
                  <span>{name}</span>
                </th>
              ))}
              <td class="total">right</td>
            </tr>
          </thead>
          <tbody>
            {counts.map((row, actual) => {
              const all = row.reduce((sum, cell) => sum + cell, 0);
              return (
                <tr key={classes[actual]}>
                  <th scope="row">{classes[actual]}</th>
                  {row.map((cell, guess) => (
                    <td
                      key={classes[guess]}
                      class="cell"
                      style={cell > 0 ? shaded(cell / all) : undefined}
                      title={`${classes[actual]}, guessed as ${classes[guess]}: ${count(cell)} of ${count(all)}`}
                    >
                      {cell > 0 ? count(cell) : ""}
                    </td>
                  ))}
                  <td class="total">
                    {all > 0 ? `${Math.round((100 * row[actual]) / all)}%` : ""}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
