// A table that sorts by any column and shows a page of rows, one of which is selected.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { compare, count, type Value } from "../format";
import { clamp } from "../plots/scale";

export interface Column<Row> {
  key: string;
  name: string;
  /** A class of the style sheet. */
  look?: string;
  sortsBy(row: Row): Value;
  show(row: Row): ComponentChildren;
}

interface Props<Row> {
  label: string;
  /** Neither may be made anew at each call. */
  columns: Column<Row>[];
  rows: Row[];
  idOf(row: Row): string;
  selected?: string;
  /** What the user chose, if the selection can also move by itself. */
  chosen?: string;
  onSelect(row: Row): void;
  pageSize: number;
  children?: ComponentChildren;
}

interface Order {
  key: string;
  descending: boolean;
}

/** Absent values come last either way. */
function sorted<Row>(rows: Row[], column: Column<Row>, descending: boolean): Row[] {
  return rows
    .map((row) => ({ row, value: column.sortsBy(row) }))
    .sort(({ value: a }, { value: b }) =>
      descending && a !== null && b !== null ? compare(b, a) : compare(a, b),
    )
    .map(({ row }) => row);
}

export function PagedTable<Row>(props: Props<Row>) {
  const { columns, idOf, selected, onSelect, pageSize } = props;
  const [order, setOrder] = useState<Order | null>(null);
  const [wantedPage, setPage] = useState(0);
  const body = useRef<HTMLTableSectionElement>(null);
  const movedByKey = useRef(false);

  const rows = useMemo(() => {
    const column = columns.find(({ key }) => key === order?.key);
    return column && order ? sorted(props.rows, column, order.descending) : props.rows;
  }, [props.rows, columns, order]);
  const place = rows.findIndex((row) => idOf(row) === selected);
  const lastPage = Math.max(Math.ceil(rows.length / pageSize) - 1, 0);
  const page = Math.min(wantedPage, lastPage);
  const shown = rows.slice(page * pageSize, (page + 1) * pageSize);

  // A choice that the user made elsewhere turns to its page. New rows, or a new best, do not.
  useLayoutEffect(() => {
    if (place >= 0) setPage(Math.floor(place / pageSize));
  }, [props.chosen ?? selected]);
  useLayoutEffect(() => {
    const row = body.current?.querySelector<HTMLElement>("[aria-selected=true]");
    if (!movedByKey.current || !row) return;
    movedByKey.current = false;
    row.focus();
  });

  const pressKey = (event: KeyboardEvent, from: number) => {
    const targets: Record<string, number> = {
      ArrowUp: from - 1,
      ArrowDown: from + 1,
      PageUp: from - pageSize,
      PageDown: from + pageSize,
      Home: 0,
      End: rows.length - 1,
      Enter: from,
      " ": from,
    };
    if (!(event.key in targets)) return;
    event.preventDefault();
    const to = clamp(targets[event.key], 0, rows.length - 1);
    movedByKey.current = to !== from;
    setPage(Math.floor(to / pageSize));
    onSelect(rows[to]);
  };
  const sortBy = (key: string) => {
    setOrder({ key, descending: order?.key === key && !order.descending });
    setPage(0);
  };
  const tabStop = shown.find((row) => idOf(row) === selected) ?? shown[0];

  return (
    <>
      <div class="scroller">
        {/* biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: rows are selected. */}
        <table class="rows" role="grid" aria-label={props.label}>
          <thead>
            <tr>
              {columns.map(({ key, name, look }) => (
                <th
                  key={key}
                  class={look}
                  aria-sort={
                    order?.key === key ? (order.descending ? "descending" : "ascending") : undefined
                  }
                >
                  <button type="button" title={name} onClick={() => sortBy(key)}>
                    {name}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody ref={body}>
            {shown.map((row, at) => (
              <tr
                key={idOf(row)}
                aria-selected={idOf(row) === selected}
                tabIndex={row === tabStop ? 0 : -1}
                onClick={() => onSelect(row)}
                onKeyDown={(event) => pressKey(event, page * pageSize + at)}
              >
                {columns.map(({ key, look, show }) => {
                  const content = show(row);
                  const isLong = typeof content === "string" && content.length > 14;
                  return (
                    <td key={key} class={look} title={isLong ? content : undefined}>
                      {content}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer class="pager">
        <span class="caption">{props.children}</span>
        {lastPage > 0 && (
          <span class="pages">
            {count(page * pageSize + 1)}–{count(page * pageSize + shown.length)} of{" "}
            {count(rows.length)}
            <button
              type="button"
              aria-label="Previous page"
              disabled={page === 0}
              onClick={() => setPage(page - 1)}
            >
              ‹
            </button>
            <button
              type="button"
              aria-label="Next page"
              disabled={page === lastPage}
              onClick={() => setPage(page + 1)}
            >
              ›
            </button>
          </span>
        )}
      </footer>
    </>
  );
}
