// A list of indices, which gives way to a text box for a pattern, or for a user who may not list them.

import { listIndices } from "../data/api.js";
import { byId, el, fill } from "../dom.js";

const list = byId("index-list");
const box = byId("index-name");
const listed = listIndices();
let shown;

export const firstIndex = async () => (await listed)[0];

function offerBox(typing) {
  box.hidden = !typing;
  list.hidden = typing;
}

list.addEventListener("change", () => {
  box.value = list.value;
  if (list.value) return list.form.requestSubmit();
  offerBox(true);
  box.focus();
});

box.addEventListener("blur", async () => {
  if (box.value.trim()) return;
  box.value = list.value = shown;
  offerBox(!(await listed).length);
});

export async function showIndex({ index }) {
  if (index === shown) return;
  box.value = shown = index;
  const names = await listed;
  const options = [...new Set([...names, index])].filter(Boolean).map((name) => el("option", { value: name }, name));
  fill(list, options, el("option", { value: "" }, "Other…")).value = index;
  offerBox(!names.length);
}
