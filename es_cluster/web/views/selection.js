// Which group is open and which are picked. Any element made with `standsFor` shows both, and opens its group.

import { byId } from "../dom.js";
import { current, go } from "../state.js";

const results = byId("results");

/** The colour of a group; grey for unclustered hits and single reports. */
export const tint = (group) => ({ "--hue": group?.hue ?? 262, "--vivid": group?.hue === undefined ? 0.1 : 1 });

/** Attributes for an element that stands for a group. */
export const standsFor = (group, style = {}) => ({ "data-group": group.key, style: { ...tint(group), ...style } });

export const openGroup = (open, hit = "") => go({ open, hit }, { replace: true });

function togglePick(key) {
  const { pick } = current();
  go({ pick: pick.includes(key) ? pick.filter((other) => other !== key) : [...pick, key] }, { replace: true });
}

export function showSelection({ open, pick }) {
  results.classList.toggle("has-open", Boolean(open));
  for (const node of results.querySelectorAll("[data-group]")) {
    const { group } = node.dataset;
    node.classList.toggle("open", group === open);
    node.classList.toggle("picked", pick.includes(group));
    if (node.matches("button")) node.setAttribute("aria-current", group === open);
    if (node.matches("input")) node.checked = pick.includes(group);
  }
}

results.addEventListener("click", (event) => {
  const node = event.target.closest("[data-group]");
  if (!node) return;
  const { group, hit } = node.dataset;
  if (node.matches("input") || event.shiftKey || event.ctrlKey || event.metaKey) return togglePick(group);
  const closing = group === current().open && !hit;
  openGroup(closing ? "" : group, hit);
  // On a narrow screen the hits are below the fold.
  if (!closing && !hit) byId("hits-pane").scrollIntoView({ block: "nearest" });
});
