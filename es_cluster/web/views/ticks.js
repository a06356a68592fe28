// Round times to mark on an axis.

import { DAY, HOUR, clock, dayOfYear, month, year } from "../format.js";

const MONTH = 30.44 * DAY;
const STEPS = [
  ...[1, 5, 15, 30].map((n) => n * 60_000),
  ...[1, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14].map((n) => n * DAY),
  ...[1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 12_000].map((n) => n * MONTH),
];
const monthOfYear = (time) => `${month(time)} ${year(time)}`;

/** About `most` or fewer times from `first` to `last`, each with its label. */
export function ticks(first, last, most) {
  const step = STEPS.find((size) => (last - first) / size <= most) ?? STEPS.at(-1);
  const months = Math.round(step / MONTH);
  const timeOf = (n) => (months ? Date.UTC(1970, n * months) : n * step);
  const marks = [];
  for (let n = Math.floor(first / step) - 1; timeOf(n) <= last; n++) {
    const time = timeOf(n);
    const write = months >= 12 ? year : months ? monthOfYear : time % DAY ? clock : dayOfYear;
    if (time >= first) marks.push({ time, label: write(time) });
  }
  return marks;
}
