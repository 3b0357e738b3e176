import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { own, type Trial } from "../data";
import { count, formatMetric } from "../format";
import { isOutside, quantityAxis } from "../plots/axis";
import type { Scale } from "../plots/scale";
import { type Mark, TrialPlot } from "../plots/trial_plot";
import type { Quantity } from "../quantities";
import type { Scene } from "../scene";

interface Props {
  scene: Scene;
  /** Completed trials, best first. */
  trials: Trial[];
  across: Quantity;
  up: Quantity;
  height: number;
  /** Trials to ring and join, in order across. */
  front?: Trial[];
  heading: ComponentChildren;
}

/** Spreads the trials that share a level, each always to the same side. */
const jitterOf = ({ run }: Trial) => 0.22 * (((run * 0.618034) % 1) - 0.5);

/** One quantity against another, with a point for each trial. */
export function Scatter({ scene, trials, across, up, height, front, heading }: Props) {
  const { selected, toneOf } = scene;
  const baseline =
    up.kind === "metric"
      ? (own(scene.status.sweep.baseline, up.name) as number | undefined)
      : undefined;
  const [x, y] = useMemo(
    () => [
      quantityAxis(across, trials.map(across.of)),
      quantityAxis(up, trials.map(up.of), baseline),
    ],
    [trials, across, up, baseline],
  );
  const marksOf = (trial: Trial): Mark[] => {
    const [left, top] = [x.place(across.of(trial)), y.place(up.of(trial))];
    if (left === null || top === null || trial.state !== "completed") return [];
    return [{ trial, x: [left + (x.levels ? jitterOf(trial) : 0)], y: [top] }];
  };
  const marks = useMemo(() => trials.flatMap(marksOf), [x, y]);
  const leaving = marks.filter(
    (mark) => isOutside(mark.y[0], y) || (!x.levels && isOutside(mark.x[0], x)),
  );
  const asides = [
    y.kind === "log" && "log",
    baseline !== undefined && `baseline ${formatMetric(baseline)}`,
    leaving.length > 0 && `${count(leaving.length)} off the scale`,
    marks.length < trials.length && `${count(trials.length - marks.length)} without a value`,
  ];

  return (
    <figure>
      <figcaption>
        <b>{heading}</b> {asides.filter(Boolean).join(" · ")}
      </figcaption>
      <TrialPlot
        x={x}
        y={y}
        height={height}
        label={`${up.name} against ${across.name}`}
        marks={marks}
        toneOf={toneOf}
        chosen={selected ? marksOf(selected) : []}
        isChosen={(mark) => mark.trial === selected}
        baseline={baseline}
        describe={({ trial }) =>
          [...new Set([across, up])].map(({ name, of, format }) => [name, format(of(trial))])
        }
        onSelect={(trial) => scene.select(trial.id)}
        annotate={(horizontal, vertical) => {
          // A point that is off the scale is drawn at its edge. Equal points share a ring.
          const pixel = (scale: Scale, value: number) =>
            isOutside(value, scale.axis) ? scale.pinned(value) : scale.at(value);
          const points = (front ?? [])
            .flatMap(marksOf)
            .map((mark) => [pixel(horizontal, mark.x[0]), pixel(vertical, mark.y[0])])
            .filter((point, at, all) => String(point) !== String(all[at - 1]));
          const steps = points.map(([left, top], at) =>
            at === 0 ? `M${left} ${top}` : `H${left}V${top}`,
          );
          return (
            <g class="front">
              <path d={steps.join("")} />
              {points.map(([left, top], at) => (
                <circle key={at} cx={left} cy={top} r={7} />
              ))}
            </g>
          );
        }}
      />
    </figure>
  );
}
