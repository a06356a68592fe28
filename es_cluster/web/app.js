// Wires the page together: whenever the store has something new, every part redraws.

// The store is first, so that the search is on its way while the rest sets itself up.
import { isBusy, searchAnew, subscribe } from "./store.js";
import { showFields, showSchema } from "./controls/fields.js";
import { showIndex } from "./controls/index-picker.js";
import "./controls/keys.js";
import "./controls/menus.js";
import { showSuggestions } from "./controls/suggestions.js";
import { showSpan } from "./controls/time-span.js";
import { nothingMatches } from "./data/errors.js";
import { byId } from "./dom.js";
import { offerExport } from "./export/menu.js";
import { current, resultKey } from "./state.js";
import { showMessage, showResult } from "./views/page.js";

const NO_INDEX = {
  title: "Name an index",
  message: "There is no list of indices. Type a name, an alias or a pattern.",
};

function draw({ state, key, parsed, result, error, stale, terms, indices }) {
  document.title = [state.q, state.index, "es-cluster"].filter(Boolean).join(" · ");
  document.body.classList.toggle("stale", stale);
  showIndex(state, indices);
  showFields(state, result);
  showSuggestions(state, terms, stale ? undefined : result);
  offerExport(stale ? undefined : result);
  if (stale || key === undefined) return;
  reveal();
  showSchema(state, parsed, result);
  showSpan(state, parsed, result);
  if (error) showMessage(error, searchAnew);
  else if (!result) showMessage(NO_INDEX);
  else if (!result.total && !result.clusters.length) showMessage(nothingMatches(state, parsed));
  else showResult(result, state);
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  searchAnew({ index: byId("index-name").value.trim(), q: byId("q").value.trim(), gather: [] });
});

// If the first click of a double click began a search, the second would land on whatever has taken its place.
let keyAtFirstClick;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) keyAtFirstClick = resultKey(current());
    else if (keyAtFirstClick !== resultKey(current()) && event.target.closest("#results, #suggestions")) {
      event.stopPropagation();
      event.preventDefault();
    }
  },
  { capture: true },
);

// The first layout loads fonts, and blocks the script for long. It waits a moment, so that it overlaps the search.
const reveal = () => document.body.classList.remove("starting");
addEventListener("searchsent", reveal);
setTimeout(reveal, 100);

const showBusy = () => document.body.setAttribute("aria-busy", isBusy());
addEventListener("busychange", showBusy);
subscribe(draw);
showBusy();
