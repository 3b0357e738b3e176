import { useMemo, useState } from "preact/hooks";
import type { Forecast, Series } from "../data";
import { count, formatMetric } from "../format";
import { type Column, PagedTable } from "./paged_table";

interface Row extends Series {
  place: number;
}

function columnsOf({ measure }: Forecast): Column<Row>[] {
  const loses = ({ error, baseline }: Row) =>
    error !== null && baseline !== null && error > baseline;
  return [
    {
      key: "name",
      name: "series",
      look: "text",
      sortsBy: (row) => row.name,
      show: (row) => row.name,
    },
    {
      key: "error",
      name: measure,
      sortsBy: (row) => row.error,
      show: (row) => <span class={loses(row) ? "loses" : ""}>{formatMetric(row.error)}</span>,
    },
    {
      key: "baseline",
      name: "baseline",
      look: "minor",
      sortsBy: (row) => row.baseline,
      show: (row) => formatMetric(row.baseline),
    },
  ];
}

/** A forecast's series, which can be searched and sorted. */
export function SeriesList(props: {
  forecast: Forecast;
  place: number;
  onChoose(name: string): void;
}) {
  const { forecast } = props;
  const [search, setSearch] = useState("");
  const columns = useMemo(() => columnsOf(forecast), [forecast]);
  const rows = useMemo(
    () =>
      forecast.series
        .map((series, place) => ({ ...series, place }))
        .filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase())),
    [forecast, search],
  );
  const listed = forecast.series.length;
  return (
    <div id="series">
      <input
        type="search"
        aria-label="Search the series"
        placeholder={`Search ${count(listed)} series`}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <PagedTable
        label="Series"
        columns={columns}
        rows={rows}
        idOf={(row) => String(row.place)}
        selected={String(props.place)}
        onSelect={(row) => props.onChoose(row.name)}
        pageSize={matchMedia("(width < 760px)").matches ? 6 : 16}
      >
        {rows.length === 0 && "No series has such a name. "}
        {forecast.allSeries > listed && `These are the first of ${count(forecast.allSeries)}.`}
      </PagedTable>
    </div>
  );
}
