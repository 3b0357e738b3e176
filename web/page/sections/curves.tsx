import { bisectCenter, range } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Curves as AllCurves } from "../curves";
import { own, type Trial } from "../data";
import { count, formatMetric, numberOf } from "../format";
import { type Axis, extent, fittedAxis, isOutside } from "../plots/axis";
import type { Scale } from "../plots/scale";
import { type Mark, TrialPlot } from "../plots/trial_plot";
import type { Scene } from "../scene";
import { Card, Prose, useFirst } from "./parts";

interface Props {
  scene: Scene;
  curves: AllCurves;
}

/** The epoch at which a completed trial got its score. A program's is its last, unless it says. */
function scoredEpoch(trial: Trial, task: string): number | undefined {
  if (trial.state !== "completed") return undefined;
  const epochs = task === "program" ? undefined : (trial.parameters.epochs as number);
  return own(trial.metrics, "best_epoch") ?? epochs;
}

function Panel({ scene, curves, metric }: Props & { metric: string }) {
  const { leaders, selected, toneOf } = scene;
  const { repeats, baseline: baselines, task } = scene.status.sweep;
  const baseline = own(baselines, metric) as number | undefined;
  const higher = scene.metrics.find(({ name }) => name === metric)?.higherIsBetter ?? false;
  const marksOf = (trial: Trial): Mark[] =>
    range(repeats).flatMap((repeat) => {
      const curve = curves.runs.get(trial.run + repeat)?.get(metric);
      return curve ? [{ x: curve.x, y: curve.y, trial, tone: toneOf(trial) }] : [];
    });

  const marks = useMemo(() => leaders.flatMap(marksOf), [leaders, curves.runs, metric, toneOf]);
  // A filter changes only the marks' tones, and so leaves the axes as they are.
  const { x, y, leaving } = useMemo(() => {
    const epochs: number[] = [];
    const values: number[] = [];
    for (const mark of marks) {
      epochs.push(mark.x[0], mark.x[mark.x.length - 1]);
      values.push(...mark.y);
    }
    const x: Axis = { kind: "linear", span: extent(epochs), wholeNumbers: true };
    const y = fittedAxis(values, { keep: marks[0]?.y, reference: baseline, mayBeLog: !higher });
    const leaving = marks.filter((mark) => mark.y.some((value) => isOutside(value, y))).length;
    return { x, y, leaving };
  }, [leaders, curves.runs, metric]);

  const chosen = selected ? marksOf(selected) : [];
  const scored = selected && scoredEpoch(selected, task);
  const stopped =
    selected && ["pruned", "diverged", "failed", "cancelled"].includes(selected.state);
  const annotate = (across: Scale, up: Scale) =>
    chosen.map((mark, repeat) => {
      const last = mark.x.length - 1;
      const place = stopped || scored === undefined ? last : bisectCenter(mark.x, scored);
      const [left, top] = [
        across.at(stopped ? mark.x[last] : (scored ?? mark.x[last])),
        up.pinned(mark.y[place]),
      ];
      if (stopped)
        return <path key={repeat} class="cross" d={`M${left - 4} ${top - 4}l8 8m0-8l-8 8`} />;
      return (
        scored !== undefined && (
          <circle key={repeat} class="dot scored" cx={left} cy={top} r={4.5} />
        )
      );
    });

  const asides = [
    y.kind === "log" && "log",
    baseline !== undefined && `baseline ${formatMetric(baseline)}`,
    leaving > 0 && `${count(leaving, "run")} off the scale`,
  ];
  return (
    <figure>
      <figcaption>
        <b>{metric}</b> {asides.filter(Boolean).join(" · ")}
      </figcaption>
      <TrialPlot
        x={x}
        y={y}
        height={170}
        label={`${metric} by epoch`}
        marks={marks}
        chosen={chosen}
        isChosen={(mark) => mark.trial.run === selected?.run}
        baseline={baseline}
        describe={(mark, place) => [
          ["epoch", count(mark.x[place])],
          [metric, formatMetric(mark.y[place])],
        ]}
        onSelect={(trial) => scene.select(trial.id)}
        annotate={annotate}
      />
    </figure>
  );
}

function describeSelected({ scene, curves }: Props): string {
  const { selected, status } = scene;
  if (!selected) return "";
  const name = `Trial ${numberOf(selected)}`;
  const own = [...(curves.runs.get(selected.run)?.values() ?? [])];
  if (own.length === 0) return `${name} has no curve here.`;
  if (selected.state === "running" || selected.state === "queued") return "";
  const last = count(Math.max(...own.map(({ x }) => x[x.length - 1])));
  if (selected.state !== "completed")
    return `${name} got no score, and its curve ends at epoch ${last} (×).`;
  const scored = scoredEpoch(selected, status.sweep.task);
  return scored === undefined ? "" : `${name} was scored at epoch ${count(scored)} (○).`;
}

function Legend({ scene }: { scene: Scene }) {
  const { trial_counts: counts } = scene.status.sweep;
  return (
    <p class="legend">
      {scene.selected && <span class="key chosen">trial {numberOf(scene.selected)}</span>}
      {scene.winner && <span class="key shades">better to worse</span>}
      {counts.running > 0 && <span class="key running">running</span>}
      {counts.pruned + counts.cancelled > 0 && <span class="key stopped">stopped early</span>}
      {counts.failed + counts.diverged > 0 && <span class="key failed">diverged or failed</span>}
    </p>
  );
}

/** Every run's curves, with a plot for each metric. A metric with no second epoch has none. */
export function Curves({ scene, curves }: Props) {
  const { metric, repeats, task } = scene.status.sweep;
  const [drawable, single] = useMemo(() => {
    const runs = [...curves.runs.values()];
    const longest = (name: string) =>
      extent([0, ...runs.map((run) => run.get(name)?.x.length ?? 0)])[1];
    const others = curves.metrics.filter((name) => name !== metric.name);
    const names = [metric.name, ...(task === "program" ? others.sort() : others)];
    const lengths = names.map(longest);
    return [names.filter((_, at) => lengths[at] > 1), names.filter((_, at) => lengths[at] === 1)];
  }, [curves.runs, metric.name]);
  const [shown, more] = useFirst(drawable, 9, "metric");

  if (drawable.length === 0) {
    const caption =
      "No run has more than one epoch, so there is no curve to draw. The table has the values.";
    return single.length > 0 ? <Card id="curves" title="Curves" caption={caption} /> : null;
  }
  const sentences = [
    repeats > 1
      ? `Each of a run's ${repeats} repeats has its own curve.`
      : "Each run has a curve, by epoch.",
    task === "program" && "A program's epoch is a report of its metric.",
    describeSelected({ scene, curves }),
    single.length > 0 && `Only one epoch has ${single.join(", ")}.`,
    ...curves.notes,
  ];
  return (
    <Card
      id="curves"
      title="Curves"
      caption={<Prose text={sentences} />}
      controls={<Legend scene={scene} />}
    >
      <div class={`panels of-${shown.length}`}>
        {shown.map((name) => (
          <Panel key={name} scene={scene} curves={curves} metric={name} />
        ))}
      </div>
      {more}
    </Card>
  );
}
