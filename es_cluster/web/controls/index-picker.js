// A list of indices, which gives way to a text box for a pattern, or for a user who may not list them.

import { byId, el, fill } from "../dom.js";

const list = byId("index-list");
const box = byId("index-name");
let shown = {};

function offerBox(typing) {
  box.hidden = !typing;
  list.hidden = typing;
}

const nothingToList = () => (shown.names ? !shown.names.length : !shown.index);

list.addEventListener("change", () => {
  box.value = list.value;
  if (list.value) return list.form.requestSubmit();
  offerBox(true);
  box.focus();
});

box.addEventListener("blur", () => {
  if (box.value.trim()) return;
  box.value = list.value = shown.index;
  offerBox(nothingToList());
});

/** `names` is undefined until the indices have been listed. */
export function showIndex({ index }, names) {
  if (index === shown.index && names === shown.names) return;
  if (index !== shown.index) box.value = index;
  shown = { index, names };
  const options = [...new Set([...(names ?? []), index])]
    .filter(Boolean)
    .map((name) => el("option", { value: name }, name));
  fill(list, options, el("option", { value: "" }, "Other…")).value = index;
  offerBox(nothingToList());
}
