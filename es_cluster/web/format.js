// Numbers and times as people read them. Times are epoch milliseconds, shown in UTC as the index holds them.

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export const dateFormat = (parts) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...parts });

const DAYS = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const MINUTES = dateFormat({ day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit" });

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const day = (time) => DAYS.format(time);
export const minute = (time) => MINUTES.format(time);
export const days = (start, end) => DAYS.formatRange(start, end);

/** A time from ISO 8601, or from epoch seconds or milliseconds; null from anything else. */
export function parseTime(value) {
  const text = String(value);
  let time = NaN;
  if (/^\d{9,14}(\.\d+)?$/.test(text)) time = text < 1e11 ? text * 1000 : Number(text);
  else if (/^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(text)) time = Date.parse(`${text.replace(" ", "T")}Z`);
  else if (/^\d{4}-\d\d-\d\d/.test(text)) time = Date.parse(text);
  return Number.isNaN(time) ? null : time;
}
