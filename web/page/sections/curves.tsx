import { bisectCenter, range } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Curves as AllCurves } from "../curves";
import { own, type Trial } from "../data";
import { compare, count, formatMetric, numberOf } from "../format";
import { type Axis, extent, fittedAxis, isOutside } from "../plots/axis";
import type { Scale } from "../plots/scale";
import { type Mark, TrialPlot } from "../plots/trial_plot";
import type { Scene } from "../scene";
import { scoredEpochs } from "../scoring";
import { Card, Prose, useFirst, useLastSeen } from "./parts";

interface Props {
  scene: Scene;
  curves: AllCurves;
}

function Panel({ scene, curves, metric }: Props & { metric: string }) {
  const { leaders, selected, toneOf } = scene;
  const { repeats, baseline: baselines } = scene.status.sweep;
  const baseline = own(baselines, metric) as number | undefined;
  const higher = scene.metrics.find(({ name }) => name === metric)?.higherIsBetter ?? false;
  const marksOf = (trials: Trial[]): Mark[] => {
    const marks: Mark[] = [];
    for (const trial of trials) {
      for (let run = trial.run; run < trial.run + repeats; run++) {
        const curve = curves.runs.get(run)?.get(metric);
        if (curve) marks.push({ x: curve.x, y: curve.y, trial });
      }
    }
    return marks;
  };

  const marks = useMemo(() => marksOf(leaders), [leaders, curves.runs, metric]);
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
  }, [marks]);

  const chosen = marksOf(selected ? [selected] : []);
  const scored = selected ? scoredEpochs(selected, scene.status.sweep, curves) : [];
  const stopped =
    selected && ["pruned", "diverged", "failed", "cancelled"].includes(selected.state);
  const annotate = (across: Scale, up: Scale) =>
    range(repeats).map((repeat) => {
      const curve = selected && curves.runs.get(selected.run + repeat)?.get(metric);
      const epoch = stopped ? curve?.x.at(-1) : scored[repeat];
      if (!curve || epoch === undefined) return null;
      const [left, top] = [across.at(epoch), up.pinned(curve.y[bisectCenter(curve.x, epoch)])];
      return stopped ? (
        <path key={repeat} class="cross" d={`M${left - 4} ${top - 4}l8 8m0-8l-8 8`} />
      ) : (
        <circle key={repeat} class="dot scored" cx={left} cy={top} r={4.5} />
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
        toneOf={toneOf}
        chosen={chosen}
        isChosen={(mark) => mark.trial.run === selected?.run}
        baseline={baseline}
        describe={(mark, place) => [
          ["epoch", count(mark.x[place])],
          [metric, formatMetric(mark.y[place], y.wholeNumbers)],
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
  const scored = scoredEpochs(selected, status.sweep, curves);
  if (scored.length === 0) return "";
  const [first, final] = extent(scored).map((epoch) => count(epoch));
  return first === final
    ? `${name} was scored at epoch ${first} (○).`
    : `${name}'s repeats were scored at epochs ${first} to ${final} (○).`;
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
export function Curves(props: Props) {
  const { scene, curves } = useLastSeen("curves", props);
  const { metric, repeats, task } = scene.status.sweep;
  const [drawable, single] = useMemo(() => {
    const runs = [...curves.runs.values()];
    const longest = (name: string) =>
      extent([0, ...runs.map((run) => run.get(name)?.x.length ?? 0)])[1];
    const others = curves.metrics.filter((name) => name !== metric.name);
    const names = [metric.name, ...(task === "program" ? others.sort(compare) : others)];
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
