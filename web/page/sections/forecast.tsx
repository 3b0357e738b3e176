import { useMemo, useState } from "preact/hooks";
import type { Forecast as Figures, SeriesPlots } from "../data";
import { count, formatMetric } from "../format";
import { LinePlot } from "../plots/line_plot";
import { useAnswer } from "../source";
import { backtestLines, comingLines, stepLines } from "./forecast_lines";
import { Card, Prose } from "./parts";
import { SeriesList } from "./series_list";

interface Props {
  forecast: Figures;
  trial: string;
  /** How a caption names the trial. */
  subject: string;
  version: string;
}

function Plots({ plots, forecast, subject }: Props & { plots: SeriesPlots }) {
  const several = forecast.allSeries > 1;
  const title = several ? plots.name : forecast.target;
  const coming = useMemo(() => plots.coming && comingLines(plots.coming, title), [plots, title]);
  const backtest = useMemo(
    () => plots.backtest && backtestLines(plots.backtest, forecast, title),
    [plots, forecast, title],
  );
  const series = forecast.series.find(({ name }) => name === plots.name);
  return (
    <>
      <figure id="coming">
        <h3>The coming values</h3>
        <p class="caption">
          {coming ? <Prose text={forecast.remarks} /> : "The refit does not have this series."}
          {series?.modelled === false && " The model was not trained on this series."}
        </p>
        {coming && (
          <LinePlot key={plots.name} plot={coming} height={230} label="The coming values" />
        )}
      </figure>
      {forecast.rmse.length > 0 && (
        <figure id="backtest">
          <h3>Back-test</h3>
          <p class="caption">
            {backtest
              ? `${subject}, on the newest windows of the ${forecast.part} part.`
              : `This series has no whole window in the ${forecast.part} part.`}
          </p>
          {backtest && <LinePlot key={plots.name} plot={backtest} height={210} label="Back-test" />}
        </figure>
      )}
    </>
  );
}

function Steps({ forecast }: { forecast: Figures }) {
  const { rmse, baselineRmse, part, allSeries } = forecast;
  const plot = useMemo(() => stepLines(forecast), [forecast]);
  const over = `every window of the ${part} part${allSeries > 1 ? ", pooled over the series" : ""}`;
  if (rmse.length === 0) return null;
  return (
    <figure id="steps">
      <h3>Error by step</h3>
      {rmse.length === 1 ? (
        <p class="caption">
          The horizon is one step. Over {over}, its RMSE is {formatMetric(rmse[0])}, and the
          baseline's is {formatMetric(baselineRmse[0])}.
        </p>
      ) : (
        <>
          <p class="caption">Over {over}.</p>
          <LinePlot plot={plot} height={150} label="Error by step" />
        </>
      )}
    </figure>
  );
}

/** The chosen series is kept by its name, so that it outlasts a change of trial. */
export function Forecast(props: Props) {
  const { forecast, trial, version } = props;
  const [name, setName] = useState<string>();
  const found = forecast.series.findIndex((series) => series.name === name);
  const place = found < 0 ? forecast.opening : found;
  const { data, error, loading } = useAnswer<SeriesPlots>(`series?trial=${trial}&place=${place}`, {
    version,
  });
  const several = forecast.allSeries > 1;
  const lack = `This file has no room for the plots of ${forecast.series[place].name}. 'trawl ui' shows every series.`;

  return (
    <Card
      id="forecast"
      title="Forecast"
      caption={
        several &&
        `The plots show one of ${count(forecast.allSeries)} series. The list has each one's error on the ${forecast.part} part, in red if the baseline's is lower.`
      }
    >
      <div class={several ? "with-series" : ""}>
        {several && <SeriesList forecast={forecast} place={place} onChoose={setName} />}
        <div class={`figures ${loading ? "loading" : ""}`}>
          {data && <Plots {...props} plots={data} />}
          {!data && !loading && (
            <p class="notice">
              <Prose text={error?.message ?? lack} />
            </p>
          )}
          <Steps forecast={forecast} />
        </div>
      </div>
    </Card>
  );
}
