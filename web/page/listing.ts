import type { Listing, ListingUpdate, Trial } from "./data";

export function mergeListing(
  { order, changed, ...rest }: ListingUpdate,
  earlier?: Listing,
): Listing {
  const byId = new Map([...(earlier?.trials ?? []), ...changed].map((trial) => [trial.id, trial]));
  const trials = order.map(([id, rank]) => ({
    ...(byId.get(id) as Trial),
    rank: rank || undefined,
  }));
  return { ...rest, trials };
}

/** With more trials than this, drawing every figure at each change would hold the user up. */
export const isCrowded = (listing: Listing) => listing.trials.length > 500;
