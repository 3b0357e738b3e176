import { useMemo, useState } from "preact/hooks";
import type { Trial } from "../data";
import { count, numberOf } from "../format";
import { type Quantity, SECONDS, WEIGHTS } from "../quantities";
import type { Scene } from "../scene";
import { Card, Choice, useLastSeen } from "./parts";
import { Scatter } from "./scatter";

/**
 * The trials that no other beats on one cost without losing on the other, best first on `a`. Of a
 * run's trials that are equal on both, only the first is taken.
 */
function frontOf(
  trials: Trial[],
  a: (trial: Trial) => number,
  b: (trial: Trial) => number,
): Trial[] {
  let last = { a: Number.NaN, b: Infinity };
  const runs = new Set<number>();
  return trials
    .map((trial) => ({ trial, a: a(trial), b: b(trial) }))
    .filter((point) => !Number.isNaN(point.a + point.b))
    .sort((one, other) => one.a - other.a || one.b - other.b)
    .filter((point) => {
      const ties = point.a === last.a && point.b === last.b && !runs.has(point.trial.run);
      if (point.b >= last.b && !ties) return false;
      if (!ties) runs.clear();
      runs.add(point.trial.run);
      last = point;
      return true;
    })
    .map(({ trial }) => trial);
}

/** Any two metrics or costs against each other. The trials are two or more that have completed. */
export function TradeOffs(props: { scene: Scene; trials: Trial[] }) {
  const { scene, trials } = useLastSeen("trade-offs", props);
  const [keys, setKeys] = useState<{ across?: string; up?: string }>({});
  const [turned, setTurned] = useState<string[]>([]);
  const options = useMemo(
    () =>
      [...scene.metrics, WEIGHTS, SECONDS].filter((each) =>
        trials.some((trial) => each.of(trial) !== null),
      ),
    [scene.metrics, trials],
  );
  const sizesDiffer = trials.some(({ weights }) => weights !== trials[0].weights);
  const find = (key?: string) => options.find((option) => option.key === key);
  const up = find(keys.up) ?? options[0];
  const across = find(keys.across) ?? find((sizesDiffer ? WEIGHTS : SECONDS).key) ?? options[1];
  const isHigherBetter = (quantity: Quantity) =>
    quantity.higherIsBetter !== turned.includes(quantity.key);

  const front = useMemo(() => {
    const costOf = (quantity: Quantity) => (trial: Trial) =>
      (isHigherBetter(quantity) ? -1 : 1) * Number(quantity.of(trial) ?? Number.NaN);
    return options.length < 2
      ? []
      : frontOf(trials.filter(scene.passes), costOf(across), costOf(up));
  }, [trials, across, up, turned, scene.passes]);
  if (options.length < 2) return null;

  const chooser = (side: "across" | "up", quantity: Quantity) => (
    <span class="chooser">
      <Choice
        label={side === "up" ? "Vertical axis" : "Horizontal axis"}
        options={options}
        value={quantity}
        onChoose={(key) => setKeys({ across: across.key, up: up.key, [side]: key })}
      />
      <button
        type="button"
        title="Turn over which end is better"
        onClick={() =>
          setTurned(
            turned.includes(quantity.key)
              ? turned.filter((key) => key !== quantity.key)
              : [...turned, quantity.key],
          )
        }
      >
        {isHigherBetter(quantity) ? "higher" : "lower"} is better
      </button>
    </span>
  );
  const named = front.length <= 8 ? ` ${front.map(numberOf).join(", ")}` : "";
  return (
    <Card
      id="trade-offs"
      title="Trade-offs"
      caption={`No trial beats a ringed one on both axes. Ringed: ${named ? `trial${front.length > 1 ? "s" : ""}${named}` : count(front.length, "trial")}.`}
    >
      <div class="controls">
        {chooser("up", up)}
        {chooser("across", across)}
      </div>
      <Scatter
        key={`${across.key} ${up.key}`}
        scene={scene}
        trials={trials}
        across={across}
        up={up}
        height={250}
        front={front}
        heading={up.name}
      />
    </Card>
  );
}
