// Clocks in the user's time zone. An absent zone is this machine's.
import { isoTime } from "../../core/time.ts";
import { type TimeWindow, timeWindowOf } from "../time-window.ts";

/** Making a formatter takes far longer than using one, and callers seldom change zone. */
let last: { zone: string; format: Intl.DateTimeFormat } | undefined;

function offsetMs(at: number, zone: string | undefined): number {
  if (zone === undefined) return -new Date(at).getTimezoneOffset() * 60_000;
  if (last?.zone !== zone)
    last = { zone, format: new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" }) };
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(last.format.format(at)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** `2026-03-01 09:30`. */
export function clockIn(zone: string | undefined, at: number): string {
  return isoTime(at + offsetMs(at, zone))
    .slice(0, 16)
    .replace("T", " ");
}

export function dayIn(zone: string | undefined, at: number): string {
  return clockIn(zone, at).slice(0, 10);
}

/** The time that a text names, with days that begin at midnight in the zone. */
export async function windowIn(
  zone: string | undefined,
  text: string,
  now: number,
): Promise<TimeWindow | undefined> {
  const window = await timeWindowOf(text, sameClock(now, zone, undefined));
  if (!window) return undefined;
  const [since, until] = [sameClock(window.since, undefined, zone), sameClock(window.until, undefined, zone)];
  return { ...window, since, until };
}

/** When clocks in `to` read what those in `from` read at this time. */
function sameClock(at: number, from: string | undefined, to: string | undefined): number {
  if (from === to) return at;
  const clock = at + offsetMs(at, from);
  return clock - offsetMs(clock - offsetMs(clock, to), to);
}
