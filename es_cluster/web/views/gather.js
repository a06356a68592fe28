// Scatter/gather: the button that regroups the picked clusters, and the trail back.

import { byId, el, fill } from "../dom.js";
import { count } from "../format.js";
import { gather, go, steps } from "../state.js";

const button = byId("gather");
const trail = byId("trail");
let picked = [];

/** Regroup, and keep the keyboard's place when the button that did it disappears. */
export function regroup(groups) {
  gather(groups.map(({ key }) => key));
  document.querySelector("[name=view]:checked").focus({ preventScroll: true });
}

button.addEventListener("click", () => regroup(picked));

export function showGather(result, state) {
  picked = result.clusters.filter((cluster) => state.pick.includes(cluster.key));
  button.hidden = !picked.length;
  button.textContent = `Regroup ${count(picked.length, "cluster")}`;
  byId("gather-hint").hidden = !button.hidden;

  const taken = steps(state);
  const names = [state.q || state.index, ...taken.map((step) => step.pick.join(" + "))];
  trail.hidden = !taken.length;
  fill(
    trail,
    taken.map((step, n) => el("button", { class: "plain", onclick: () => go(step) }, names[n])),
    el("span", { "aria-current": "step" }, names.at(-1)),
  );
}
