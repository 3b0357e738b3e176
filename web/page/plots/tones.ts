/** The colours of completed trials, from the best to the worst. */
export const SHADES = ["shade-0", "shade-1", "shade-2", "shade-3", "shade-4"] as const;

/** Each is a variable of the style sheet. Later ones are painted over earlier ones. */
export const TONES = ["faint", "stopped", ...SHADES.toReversed(), "failed", "running"] as const;

export type Tone = (typeof TONES)[number];
