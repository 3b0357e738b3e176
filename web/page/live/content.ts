import { useEffect, useState } from "preact/hooks";
import { mergeCurves } from "../curves";
import type { ContentUpdate } from "../data";
import { POLL_MILLISECONDS, repeat, request } from "../source";
import type { Content } from "../sweep_page";

/** Follows a sweep's trials and curves. The caller must be made anew for another sweep. */
export function useContent(sweep: string): Content | undefined {
  const [content, setContent] = useState<Content>();
  useEffect(() => {
    let revision = 0;
    return repeat(0, async () => {
      // The status is polled too, and tells the user of any error.
      const text = await request(`content?sweep=${sweep}&revision=${revision}`).catch(() => null);
      const update: ContentUpdate | null = text && JSON.parse(text);
      if (update && update.revision !== revision) {
        revision = update.revision;
        setContent((old) => {
          const listing = update.listing ?? old?.listing;
          return listing && { listing, curves: mergeCurves(update.curves, old?.curves) };
        });
      }
      return POLL_MILLISECONDS;
    });
  }, [sweep]);
  return content;
}
