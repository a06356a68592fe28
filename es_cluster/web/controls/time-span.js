// The time span: two dates, and a histogram of the matches to drag across.

import { search } from "../data/api.js";
import { rangeClause, spanOf, textQuery } from "../data/request.js";
import { byId, el, fill } from "../dom.js";
import { DAY, HOUR, day, days, minute } from "../format.js";
import { current, go } from "../state.js";

const MOST_BARS = 90;
const menu = byId("span");
const chart = byId("histogram");
let schema;
let bars = []; // first and last millisecond of each
let dragStart = null;

export function showSpan(state, given) {
  schema = given;
  menu.hidden = !schema?.date;
  const [first, last] = spanOf(state);
  let name = "Any time";
  if (first !== null && last !== null) name = days(first, last);
  else if (first !== null) name = `From ${day(first)}`;
  else if (last !== null) name = `Until ${day(last)}`;
  byId("span-name").textContent = name;
  menu.classList.toggle("set", (first ?? last) !== null);
  for (const end of ["from", "to"]) {
    if (byId(end) === document.activeElement) continue;
    byId(end).type = state[end].includes("T") ? "datetime-local" : "date";
    byId(end).value = state[end];
  }
  highlight(first, last);
}

function highlight(first, last) {
  bars.forEach(([start, end], n) => {
    chart.children[n].classList.toggle("outside", end < (first ?? end) || start > (last ?? start));
  });
}

async function drawHistogram() {
  const state = current();
  const field = schema.date;
  const ask = async (aggs) =>
    (await search(state.index, { size: 0, query: textQuery(state, schema), aggs })).aggregations;
  const { first, last } = await ask({ first: { min: { field } }, last: { max: { field } } });
  if (first.value === null) throw new Error("No match has a date.");

  const length = last.value - first.value;
  const unit = [DAY, HOUR].find((size) => length > 5 * size) ?? 60_000;
  const width = unit * Math.ceil((length + unit) / unit / (MOST_BARS - 1));
  const spans = [];
  for (let start = Math.floor(first.value / unit) * unit; start <= last.value; start += width) {
    spans.push([start, start + width - 1]);
  }
  const counted = await ask({ bars: { filters: { filters: spans.map((span) => rangeClause(field, ...span)) } } });
  const counts = counted.bars.buckets.map((bucket) => bucket.doc_count);
  const tallest = Math.max(...counts);
  bars = spans;
  fill(
    chart,
    counts.map((n) => el("i", { style: { height: n ? `${4 + (96 * n) / tallest}%` : "0" } })),
  );
  // The calendars then open where the data is, not at today.
  const [min, max] = [first, last].map(({ value }) => new Date(value).toISOString().slice(0, 10));
  for (const end of ["from", "to"]) Object.assign(byId(end), { min, max });
  const write = unit === DAY ? day : minute;
  byId("span-hint").textContent = `${write(first.value)} to ${write(last.value)}. Drag to choose.`;
  highlight(...spanOf(current()));
}

function dragged(event) {
  const { left, width } = chart.getBoundingClientRect();
  const here = Math.min(bars.length - 1, Math.max(0, Math.floor(((event.clientX - left) / width) * bars.length)));
  dragStart ??= here;
  return [bars[Math.min(dragStart, here)][0], bars[Math.max(dragStart, here)][1]];
}

chart.addEventListener("pointerdown", (event) => {
  if (!bars.length) return;
  chart.setPointerCapture(event.pointerId);
  dragStart = null;
  highlight(...dragged(event));
});

chart.addEventListener("pointermove", (event) => {
  if (chart.hasPointerCapture(event.pointerId)) highlight(...dragged(event));
});

chart.addEventListener("pointerup", (event) => {
  if (!chart.hasPointerCapture(event.pointerId)) return;
  const [first, last] = dragged(event);
  const wholeDays = first % DAY === 0 && (last + 1) % DAY === 0;
  const write = (time) => new Date(time).toISOString().slice(0, wholeDays ? 10 : 16);
  go({ from: write(first), to: write(last) });
});

menu.addEventListener("toggle", () => {
  if (!menu.open) return;
  bars = [];
  fill(chart);
  drawHistogram().catch((error) => (byId("span-hint").textContent = error.message));
});

for (const end of ["from", "to"]) {
  // While a year is typed, the box passes through the years 1, 19 and 198.
  byId(end).addEventListener("change", ({ target }) => target.value.startsWith("0") || go({ [end]: target.value }));
}
byId("span-clear").addEventListener("click", () => go({ from: "", to: "" }));
