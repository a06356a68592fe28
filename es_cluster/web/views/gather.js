// Regrouping: the button that clusters the picked clusters' matches alone, and the trail back.

import { byId, el, fill } from "../dom.js";
import { count } from "../format.js";
import { encodeStep } from "../state.js";
import { act } from "../store.js";

const button = byId("gather");
const trail = byId("trail");
let shown = {};

/** The step starts from the state of the result, which is not the link's if some of the link's steps are lost. */
export function regroup({ state }, groups) {
  const { method, granularity, window, sample, compare } = state;
  const gather = [...state.gather, encodeStep(state, groups)];
  act({ method, granularity, window, sample, compare, gather, context: "", by: "" });
}

button.addEventListener("click", () => regroup(shown.result, shown.picked));

export function showGather(result, state) {
  const picked = result.groups.filter((group) => state.pick.includes(group.key));
  if (result !== shown.result) drawTrail(result);
  shown = { result, picked };
  button.hidden = !picked.length;
  button.textContent = `Regroup ${count(picked.length, "cluster")}`;
  byId("gather-hint").hidden = !button.hidden;
}

function drawTrail({ trail: steps, state }) {
  const names = [state.q || state.index, ...steps.map((step) => step.names.join(" + "))];
  const here = steps.filter(({ lost }) => !lost).length;
  const back = (n) => () => act({ ...steps[n].state, view: "" });
  trail.hidden = !steps.length;
  fill(
    trail,
    names.map((name, n) => {
      if (n < here) return el("button", { class: "plain", title: name, onclick: back(n) }, name);
      return n === here ? el("span", { "aria-current": "step", title: name }, name) : el("s", { title: name }, name);
    }),
  );
}
