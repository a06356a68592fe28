// Wires the page together: a change of state runs the searches that it needs, and every part redraws.

import { showFields, showSchema } from "./controls/fields.js";
import { firstIndex, showIndex } from "./controls/index-picker.js";
import "./controls/keys.js";
import "./controls/menus.js";
import { showSuggestions } from "./controls/suggestions.js";
import { showSpan } from "./controls/time-span.js";
import { forget } from "./data/api.js";
import { expand, explore } from "./data/explore.js";
import { loadSchema } from "./data/schema.js";
import { byId } from "./dom.js";
import { offerExport } from "./export/menu.js";
import { current, go, resultKey, watch } from "./state.js";
import { showMessage, showResult } from "./views/page.js";

let shown = {}; // key, schema, result and terms of the last search that finished
let running = null; // key and controller of the one under way

async function update(state) {
  document.title = [state.q, state.index, "es-cluster"].filter(Boolean).join(" · ");
  showIndex(state);
  showFields(state);
  const key = resultKey(state);
  if (key === running?.key) return;
  running?.controller.abort();
  running = null;
  if (key !== shown.key) {
    running = { key, controller: new AbortController() };
    const { signal } = running.controller;
    document.body.setAttribute("aria-busy", "true");
    const found = await load(state, signal);
    if (signal.aborted) return;
    shown = { key, ...found };
    running = null;
  }
  draw(current());
  document.body.setAttribute("aria-busy", "false");
}

async function load(state, signal) {
  if (!state.index) return {};
  let schema;
  try {
    schema = await loadSchema(state, signal);
    // Suggestions are an extra: without them the search still stands.
    const [result, terms] = await Promise.all([
      explore(state, schema, signal),
      expand(state, schema, signal).catch(() => []),
    ]);
    return { schema, result, terms };
  } catch (error) {
    return { schema, error };
  }
}

function draw(state) {
  const { schema, result, terms = [], error } = shown;
  showSchema(state, schema, result);
  showSpan(state, schema);
  showSuggestions(state, terms, result);
  offerExport(result);
  if (error) showMessage("That search did not run", error.message);
  else if (!result)
    showMessage("Name an index", "No list of indices is available. Type a name, an alias or a pattern.");
  else if (!result.total) showMessage("Nothing matches", advice(state));
  else showResult(result, state);
}

const advice = ({ q }) =>
  /\w:\S/.test(q)
    ? "The search box takes words, not field:value. To search only some fields, name them under Options."
    : "Try fewer words, or a longer time span.";

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  forget();
  shown.key = undefined;
  go({ index: byId("index-name").value.trim(), q: byId("q").value.trim(), gather: [] });
});

async function start(state) {
  if (state.index) return update(state);
  const index = await firstIndex();
  if (index && !current().index) go({ index }, { replace: true });
  else update(current());
}

watch(start);
start(current());
