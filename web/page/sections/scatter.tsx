import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { own, type Trial } from "../data";
import { count, formatMetric } from "../format";
import { isOutside, quantityAxis } from "../plots/axis";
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
    return [{ trial, x: [left + (x.levels ? jitterOf(trial) : 0)], y: [top], tone: toneOf(trial) }];
  };
  const marks = useMemo(() => trials.flatMap(marksOf), [x, y, toneOf]);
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
        chosen={selected ? marksOf(selected) : []}
        isChosen={(mark) => mark.trial === selected}
        baseline={baseline}
        describe={({ trial }) =>
          [...new Set([across, up])].map(({ name, of, format }) => [name, format(of(trial))])
        }
        onSelect={(trial) => scene.select(trial.id)}
        annotate={(horizontal, vertical) => {
          const points = (front ?? [])
            .flatMap(marksOf)
            .map((mark) => [horizontal.at(mark.x[0]), vertical.at(mark.y[0])]);
          const steps = points.map(([left, top], at) =>
            at === 0 ? `M${left} ${top}` : `H${left}V${top}`,
          );
          return (
            <g class="front">
              <path d={steps.join("")} />
              {points.map(([left, top]) => (
                <circle key={`${left} ${top}`} cx={left} cy={top} r={7} />
              ))}
            </g>
          );
        }}
      />
    </figure>
  );
}
