import { useEffect, useState } from "preact/hooks";
import { mergeCurves } from "../curves";
import type { ContentUpdate } from "../data";
import { mergeListing } from "../listing";
import { POLL_MILLISECONDS, repeat, request } from "../source";
import type { Content } from "../sweep_page";

/** Follows a sweep's trials and curves. The caller must be made anew for another sweep. */
export function useContent(sweep: string): Content | undefined {
  const [content, setContent] = useState<Content>();
  useEffect(() => {
    let revision = 0;
    let lastText = "";
    return repeat(0, async () => {
      const asked = performance.now();
      // The status is polled too, and tells the user of any error.
      const text = await request(`content?sweep=${sweep}&revision=${revision}`).catch(() => null);
      if (text === null || text === lastText) return POLL_MILLISECONDS;
      const start = performance.now();
      const update: ContentUpdate = JSON.parse(text);
      [revision, lastText] = [update.revision, text];
      setContent((old) => {
        const listing = update.listing ? mergeListing(update.listing, old?.listing) : old?.listing;
        return listing && { listing, curves: mergeCurves(update.curves, old?.curves) };
      });
      // Drawing a large sweep again must leave most of the time to the user.
      await new Promise((drawn) => setTimeout(drawn));
      const now = performance.now();
      return Math.max(POLL_MILLISECONDS - (now - asked), 2 * (now - start));
    });
  }, [sweep]);
  return content;
}
