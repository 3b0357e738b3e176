import { useEffect, useState } from "preact/hooks";
import type { Live, Status } from "../data";
import { Card, Prose } from "../sections/parts";
import { POLL_MILLISECONDS, useAnswer } from "../source";
import { SweepPage } from "../sweep_page";
import { Compare } from "./compare";
import { useContent } from "./content";
import { Controls } from "./controls";
import { Overview } from "./overview";
import { Trouble } from "./trouble";

function Followed({ status }: { status: Status }) {
  return (
    <SweepPage
      status={status}
      content={useContent(status.sweep.id)}
      controls={<Controls status={status} />}
    />
  );
}

/** With no id it follows the latest sweep, until the user clicks or types in that sweep's page. */
function LiveSweep({ id }: { id: string }) {
  const { data, error, loading } = useAnswer<Status>(`status?sweep=${id}`, {
    every: POLL_MILLISECONDS,
  });
  const status = loading && data?.sweep.id !== id ? undefined : data;
  const stay = () => !id && status && location.replace(`#sweep=${status.sweep.id}`);
  if (!id && error?.status === 404) {
    const caption = <Prose text="Start one with 'trawl run SPEC', and it will appear here." />;
    return (
      <main class="sheet">
        <Card id="empty" title="There are no sweeps yet" caption={caption} />
      </main>
    );
  }
  return (
    <div onPointerUpCapture={stay} onKeyDownCapture={stay}>
      <Trouble error={error} />
      {status && <Followed key={status.sweep.id} status={status} />}
    </div>
  );
}

/** The address ends in #latest, #sweeps, #sweep=ID or #compare=ID,ID. */
function useRoute(opening: string): [name: string, ids: string[]] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [name, ids = ""] = (hash.slice(1) || (opening ? `sweep=${opening}` : "latest")).split("=");
  return [name, ids.split(",").map(encodeURIComponent)];
}

export function LiveApp({ boot }: { boot: Live }) {
  const [route, ids] = useRoute(boot.sweep);
  const link = (name: string, text: string) => (
    <a href={`#${name}`} aria-current={route === name ? "page" : undefined}>
      {text}
    </a>
  );
  const compares = route === "compare" && ids.length === 2;
  return (
    <>
      <nav>
        <b>Trawl</b>
        {link("latest", "Latest")}
        {link("sweeps", "Sweeps and workers")}
        <span class="place">{boot.place}</span>
      </nav>
      {route === "sweeps" && <Overview />}
      {compares && <Compare key={ids.join()} ids={ids} />}
      {route !== "sweeps" && !compares && <LiveSweep id={ids[0]} />}
    </>
  );
}
