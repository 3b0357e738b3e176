// Starts the page. Users' text reaches it only through Preact, as text.

import { render } from "preact";
import { mergeCurves } from "./curves";
import type { Boot } from "./data";
import { mergeListing } from "./listing";
import { LiveApp } from "./live/app";
import { SavedAnswers } from "./source";
import { SweepPage } from "./sweep_page";

const boot: Boot = JSON.parse(document.getElementById("data")?.textContent ?? "");

render(
  "answers" in boot ? (
    <SavedAnswers.Provider value={boot.answers}>
      <SweepPage
        status={boot.status}
        content={{ listing: mergeListing(boot.listing), curves: mergeCurves(boot.curves) }}
        opening={boot.opening}
      />
    </SavedAnswers.Provider>
  ) : (
    <LiveApp boot={boot} />
  ),
  document.getElementById("page") as HTMLElement,
);
