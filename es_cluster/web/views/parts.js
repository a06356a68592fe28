// Small parts that the list, the table and the map share.

import { trendsOf } from "../data/trends.js";
import { el, fill, svg } from "../dom.js";
import { count, number, spanName } from "../format.js";
import { track } from "../store.js";
import { standsFor } from "./selection.js";

/** A count of a result's matches, marked if it is an estimate. */
export const amount = (result, n) => (result.estimated ? "~" : "") + number(n);

/** The label around it makes the box easy to hit with a finger. */
export const tickBox = (group) =>
  el(
    "label",
    { class: "pick" },
    el("input", { type: "checkbox", "aria-label": `Pick ${group.name}`, ...standsFor(group) }),
  );

/** A group's name. In a log statement, the parts that vary are set apart. */
export function nameOf(group, whole = false) {
  if (!group.template) return el("span", { class: "label", dir: "auto" }, group.name);
  const parts = (whole ? group.template : group.name).split(/(<\*>)/);
  return el(
    "span",
    { class: "label statement" },
    parts.map((part, n) => (n % 2 ? el("var", {}, part) : part)),
  );
}

export const flags = ({ change, alarm, rare }) => [
  alarm && el("span", { class: "flag alarm" }, alarm),
  change && change !== "steady" && el("span", { class: `flag ${change}` }, change),
  rare && el("span", { class: "flag rare" }, "rare"),
];

/** A group's terms that its label does not already say. */
export function furtherTerms({ label, terms }) {
  const said = label.toLowerCase();
  return terms.filter((term) => !said.includes(term.toLowerCase()));
}

/** The groups under a heading for each value of the context, or else as one section with no heading. */
export function byContext(groups) {
  if (!groups.some(({ context }) => context)) return [{ groups }];
  const sections = [...Map.groupBy(groups, ({ context }) => context ?? "")].sort(([a], [b]) => !a - !b);
  return sections.map(([value, some]) => ({ heading: value || "Other", groups: some }));
}

/** Events that only one hit reports, folded away. */
export const foldSingles = (singles, draw, open) =>
  singles.length &&
  el("details", { class: "fold", open }, el("summary", {}, count(singles.length, "single report")), draw(singles));

/** Room for a group's small chart over time, which `drawTrends` fills. */
export const trendSlot = (group) => el("span", { class: "trend", "data-trend": group.key });

/** The charts need a search of their own, so they come after the rest. */
export function drawTrends(result, pane) {
  const slots = [...pane.querySelectorAll("[data-trend]")];
  if (!slots.length) return;
  const draw = async () => {
    const trends = await trendsOf(result);
    for (const slot of slots) {
      const counts = trends?.counts.get(slot.dataset.trend);
      if (counts) fill(slot, trendChart(counts, trends));
    }
  };
  track(draw()).catch((error) => {
    for (const slot of slots)
      fill(slot, el("span", { class: "hint", title: `${error.title}. ${error.message}` }, "no chart"));
  });
}

function trendChart(counts, { bars, earlier, sampled }) {
  const tallest = Math.max(1, ...counts);
  const bar = (value, n) => {
    const height = value ? 8 + (92 * value) / tallest : 0;
    const start = bars.first + n * bars.width;
    const tip = `${spanName(start, start + bars.width)}${sampled ? "" : `: ${number(value)}`}`;
    const box = { x: n + 0.1, width: 0.8, y: 100 - height, height };
    return value && svg("rect", { ...box, class: n < earlier && "earlier", "data-tip": tip, "data-count": value });
  };
  return svg(
    "svg",
    { viewBox: `0 0 ${counts.length} 100`, preserveAspectRatio: "none", "aria-hidden": "true" },
    counts.map(bar),
  );
}
