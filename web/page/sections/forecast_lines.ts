// Turns a forecast's figures into lines to plot.

import type { Backtest, Coming, Forecast, Time } from "../data";
import { formatMetric } from "../format";
import { type Axis, extent, fittedAxis } from "../plots/axis";
import type { Lines, Points } from "../plots/line_plot";

const numbers = (...lists: (number | null)[][]) => lists.flat().filter((value) => value !== null);

/** Times with offsets are all placed by the last offset, so that a change of clocks is no jump. */
function timeline(times: Time[]): { at: number[]; x: Axis; nameOf(x: number): string } {
  const OFFSET = /:\d\d(\.\d+)?[+-]\d\d:\d\d$/;
  const parse = (text: string) => {
    const iso = text.includes(" ") ? text.replace(" ", "T") : `${text}T00:00`;
    return Date.parse(OFFSET.test(text) ? iso : `${iso}Z`);
  };
  const last = times.at(-1);
  const dated = typeof last === "string";
  const shift = dated && OFFSET.test(last) ? parse(last.slice(0, -6)) - parse(last) : 0;
  const parsed = times.map((time) => (typeof time === "string" ? parse(time) + shift : time));
  // Rows whose times repeat cannot be told apart by them.
  const rises = parsed.every((time, row) =>
    row === 0 ? !Number.isNaN(time) : time > parsed[row - 1],
  );
  const at = rises ? parsed : times.map((_, row) => row + 1);
  const span = extent(at);
  return {
    at,
    x:
      dated && rises
        ? { kind: "time", span }
        : { kind: "linear", span, wholeNumbers: true, title: "row" },
    nameOf: (x) => `${dated ? "" : "Row "}${times[at.indexOf(x)]}`,
  };
}

function valueAxis(title: string, actual: (number | null)[], ...others: number[][]): Axis {
  return {
    ...fittedAxis(numbers(actual, ...others), { keep: numbers(actual), mayBeLog: false }),
    title,
  };
}

export function comingLines(coming: Coming, target: string): Lines {
  const { times, actual, nextTimes, forecast, band } = coming;
  const { at, x, nameOf } = timeline([...times, ...nextTimes]);
  // The forecast and its band set out from the last row, so that even one step has a length.
  const onward = at.slice(times.length - 1);
  const fromLast = (values: number[]) => [actual.at(-1) ?? values[0], ...values];
  return {
    x,
    y: valueAxis(target, actual, forecast, band?.low ?? [], band?.high ?? []),
    lines: [
      { name: "actual", look: "actual", x: at.slice(0, times.length), y: actual },
      {
        name: "forecast",
        look: "forecast",
        x: onward.slice(1),
        y: forecast,
        drawn: { x: onward, y: fromLast(forecast) },
      },
    ],
    band: band
      ? {
          name: `${band.level}% interval`,
          x: onward,
          low: fromLast(band.low),
          high: fromLast(band.high),
        }
      : undefined,
    nameOf,
    format: String,
  };
}

export function backtestLines(
  backtest: Backtest,
  { horizon, baselineName }: Forecast,
  target: string,
): Lines {
  const { actual, forecast, baseline } = backtest;
  const { at, x, nameOf } = timeline(backtest.times);
  const ahead = at.slice(1);
  // Each window sets out from the last value that it saw, and is not joined to the next.
  const windows = (values: number[]): Points => {
    const starts = (row: number) => horizon > 1 && row % horizon === 0;
    return {
      x: ahead.flatMap((time, row) => (starts(row) ? [at[row], at[row], time] : [time])),
      y: values.flatMap((value, row) => (starts(row) ? [null, actual[row], value] : [value])),
    };
  };
  return {
    x,
    y: valueAxis(target, actual, forecast, baseline),
    lines: [
      { name: baselineName, look: "baseline", x: ahead, y: baseline, drawn: windows(baseline) },
      { name: "actual", look: "actual", x: at, y: actual },
      { name: "forecast", look: "forecast", x: ahead, y: forecast, drawn: windows(forecast) },
    ],
    nameOf,
    format: String,
  };
}

export function stepLines({ rmse, baselineRmse, baselineName }: Forecast): Lines {
  const steps = rmse.map((_, step) => step + 1);
  return {
    x: { kind: "linear", span: [1, steps.length], wholeNumbers: true, title: "steps ahead" },
    y: {
      ...fittedAxis(numbers([0], rmse, baselineRmse), { keep: numbers(baselineRmse) }),
      title: "RMSE",
    },
    lines: [
      { name: baselineName, look: "baseline", x: steps, y: baselineRmse },
      { name: "model", look: "forecast", x: steps, y: rmse },
    ],
    nameOf: (step) => `Step ${step}`,
    format: formatMetric,
  };
}
