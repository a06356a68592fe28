// Numbers and times as people read them. Times are epoch milliseconds, shown in UTC as the index holds them.
// They are written by hand, since setting up `Intl` costs more than drawing the first result.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const number = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, ",");
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;
export const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);

export const iso = (time) => new Date(time).toISOString();
export const year = (time) => String(new Date(time).getUTCFullYear());
export const month = (time) => MONTHS[new Date(time).getUTCMonth()];
export const dayOfYear = (time) => `${new Date(time).getUTCDate()} ${month(time)}`;
export const day = (time) => `${dayOfYear(time)} ${year(time)}`;
export const clock = (time) => iso(time).split("T")[1].slice(0, 5);

export const second = (time) => `${day(time)}, ${iso(time).split("T")[1].slice(0, 8)}`;

/** The day, and the time of day unless that is midnight, as it is when only the day is known. */
export const moment = (time) => (time % DAY ? `${day(time)}, ${clock(time)}` : day(time));

/** Such as "3–9 Mar 1987". */
export function days(first, last) {
  if (day(first) === day(last)) return day(last);
  if (year(first) !== year(last)) return `${day(first)} – ${day(last)}`;
  if (month(first) !== month(last)) return `${dayOfYear(first)} – ${day(last)}`;
  return `${new Date(first).getUTCDate()}–${day(last)}`;
}

/** From one moment to another, with times of day if they have any. */
export function period(first, last) {
  if (first === last) return moment(first);
  if (!(first % DAY) && !(last % DAY)) return days(first, last);
  if (day(first) === day(last)) return `${day(first)}, ${clock(first)}–${clock(last)}`;
  return `${dayOfYear(first)}, ${clock(first)} – ${day(last)}, ${clock(last)}`;
}

/** A time span, which ends just before `end`. */
export const spanName = (start, end) => (start % DAY || end % DAY ? period(start, end) : days(start, end - 1));

/** A time from ISO 8601, in UTC unless it names a zone; null from anything else. */
export function parseTime(text) {
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return null;
  const time = Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  return Number.isNaN(time) ? null : time;
}
