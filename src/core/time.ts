const isoPattern =
  /^(\d{4}-\d{2}-\d{2})(?:[T ](\d{2}:\d{2}(?::\d{2}(?:\.\d+)?)?) ?(Z|[+-]\d{2}(?::?\d{2})?)?)?$/i;

/** Epoch milliseconds of an ISO 8601 date or time. One without an offset is read as UTC, on every machine alike. */
export function parseTime(value: string | undefined): number | undefined {
  const [, day, clock = "00:00", offset = "Z"] = isoPattern.exec(value ?? "") ?? [];
  if (!day) return undefined;
  const midnight = Date.parse(day);
  // Date.parse would roll 30 February over into March.
  if (Number.isNaN(midnight) || isoDay(midnight) !== day) return undefined;
  const zone = offset.length === 3 ? `${offset}:00` : offset.toUpperCase();
  const ms = Date.parse(`${day}T${clock}${zone}`);
  return Number.isNaN(ms) ? undefined : ms;
}

export function isoTime(ms: number): string;
export function isoTime(ms: number | undefined): string | undefined;
export function isoTime(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

export function isoDay(ms: number): string {
  return isoTime(ms).slice(0, 10);
}
