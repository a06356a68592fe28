// Which group is open and which are picked. Any element made with `standsFor` shows both, and opens its group.

import { findGroup } from "../data/result.js";
import { byId } from "../dom.js";
import { NOTHING_OPEN, current } from "../state.js";
import { act, isStale } from "../store.js";

const results = byId("results");
let shown = {}; // the `result` on screen, and its `open` group

/** The colour of a group; grey for the rest and for single reports. */
export const tint = (group) => ({ "--hue": group?.hue ?? 262, "--vivid": group?.hue === undefined ? 0.1 : 1 });

/** Attributes for an element that stands for a group. With `data-hit` or `data-term` it also leads to those. */
export const standsFor = (group, style = {}) => ({ "data-group": group.key, style: { ...tint(group), ...style } });

/** `place` may name a `hit`, a `term` or a `side`. */
export function openGroup(open, place) {
  const like = findGroup(shown.result, open)?.like;
  act({ ...NOTHING_OPEN, open, like: like ? [like] : [], ...place }, { replace: true });
}

export function closeGroup() {
  const fromHits = byId("hits-pane").contains(document.activeElement);
  act(NOTHING_OPEN, { replace: true });
  if (fromHits) focusRow();
}

/** Give the keyboard to the clusters: to the row that it last was on, or else the first. */
export const focusRow = () => results.querySelector("[data-row] button[tabindex='0']")?.focus({ preventScroll: true });

function togglePick(key) {
  const { pick } = current();
  act({ pick: pick.includes(key) ? pick.filter((other) => other !== key) : [...pick, key] }, { replace: true });
}

export function showSelection(result, open, pick) {
  shown = { result, open };
  results.classList.toggle("has-open", Boolean(open));
  for (const node of results.querySelectorAll("[data-group]:not(i)")) {
    const { group } = node.dataset;
    node.classList.toggle("open", group === open?.key);
    node.classList.toggle("picked", pick.includes(group));
    if (node.matches("button")) node.setAttribute("aria-current", group === open?.key);
    if (node.matches("input")) node.checked = pick.includes(group);
  }
  const rows = [...results.querySelectorAll("[data-row]")];
  const having = (selector) => rows.find((row) => row.matches(selector));
  const stop = having(":focus-within") ?? having(".open") ?? having(":has([tabindex='0'])") ?? rows[0];
  for (const row of rows) {
    for (const control of row.querySelectorAll("button, input")) control.tabIndex = row === stop ? 0 : -1;
  }
}

results.addEventListener("click", (event) => {
  if (isStale()) return event.target.matches("[data-group]") && event.preventDefault();
  if (event.target.matches(".pick")) return; // the label around a tick box passes its click on
  const node = event.target.closest("[data-group]");
  if (!node) return;
  const { group, hit = "", term = "", side = "" } = node.dataset;
  if (node.matches("input") || event.shiftKey || event.ctrlKey || event.metaKey) return togglePick(group);
  const state = current();
  const again = group === shown.open?.key && !(hit || term || side || state.term || state.side);
  if (again && event.detail > 1) return;
  if (again) return closeGroup();
  openGroup(group, { hit, term, side });
  // On a narrow screen the hits are below the fold.
  byId("hits-pane").scrollIntoView({ block: "nearest" });
});
