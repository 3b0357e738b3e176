import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Curves as AllCurves } from "./curves";
import type { Listing, Status } from "./data";
import { useScene } from "./scene";
import { Analysis } from "./sections/analysis";
import { Curves } from "./sections/curves";
import { Heading } from "./sections/heading";
import { Log } from "./sections/log";
import { Model } from "./sections/model";
import { Card } from "./sections/parts";
import { Problems } from "./sections/problems";
import { Selected } from "./sections/selected";
import { Trials } from "./sections/trials";
import { Verdict } from "./sections/verdict";

export interface Content {
  listing: Listing;
  curves: AllCurves;
}

interface Props {
  status: Status;
  /** A live page gets this after the status. */
  content?: Content;
  /** The trial that is selected at first, if that is not the best. */
  opening?: string;
  controls?: ComponentChildren;
}

/** Marks the moment at which the figures are on the screen, for the tests and the benchmark. */
function useDrawnMark() {
  useEffect(() => {
    requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")));
  }, []);
}

function Body({ status, content, opening }: Props & { content: Content }) {
  const scene = useScene(status, content.listing, opening);
  const { selected } = scene;
  const { task, repeats } = status.sweep;
  useDrawnMark();
  return (
    <div class="columns">
      <main>
        <Problems scene={scene} />
        {selected && task !== "program" && <Model scene={scene} selected={selected} />}
        <Curves scene={scene} curves={content.curves} />
        <Trials scene={scene} />
        {selected && task === "program" && <Log trial={selected} repeats={repeats} />}
        <Analysis scene={scene} />
        {status.activeRuns.length > 0 && (
          <Card id="active" title="Runs under way">
            <ul>
              {status.activeRuns.map((run) => (
                <li key={run}>{run}</li>
              ))}
            </ul>
          </Card>
        )}
      </main>
      {selected && <Selected scene={scene} trial={selected} />}
    </div>
  );
}

export function useTitle(title: string) {
  useEffect(() => {
    document.title = `${title} – Trawl`;
  }, [title]);
}

/** One sweep, saved or live. */
export function SweepPage(props: Props) {
  const { status, content } = props;
  useTitle(status.sweep.name);
  return (
    <div class="sheet">
      <Heading status={status}>{props.controls}</Heading>
      <Verdict status={status} findings={content?.listing.findings} />
      {content ? <Body {...props} content={content} /> : <p class="caption">Loading the trials…</p>}
    </div>
  );
}
