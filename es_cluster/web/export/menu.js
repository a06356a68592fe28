// The export menu.

import { closeMenu } from "../controls/menus.js";
import { topicSet } from "../data/explore.js";
import { inFull, topHits } from "../data/paging.js";
import { byId, el } from "../dom.js";
import { track } from "../store.js";
import { countsCsv, hitsCsv } from "./csv.js";
import { SNIPPETS } from "./snippets.js";

let result;

export function offerExport(given) {
  result = given;
  for (const button of byId("export").querySelectorAll("button")) button.disabled = !result;
  byId("counts-csv").disabled = !result?.groups.length;
  const unsavable = Boolean(result && (result.events || result.baseline || result.state.by));
  byId("topic-set").disabled = !result?.clusters.length || unsavable;
  byId("topic-set").title = unsavable ? "Not for events, a comparison, or groups around a field’s values" : "";
}

function showDialog(title, text) {
  byId("snippet-title").textContent = title;
  byId("snippet-code").textContent = text;
  byId("snippet-status").textContent = "";
  byId("snippet").showModal();
}

async function copy(language) {
  closeMenu();
  const code = SNIPPETS[language](result);
  showDialog(`This search in ${language}`, code);
  try {
    await navigator.clipboard.writeText(code);
    byId("snippet-status").textContent = "Copied to the clipboard";
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP, other than localhost.
    getSelection().selectAllChildren(byId("snippet-code"));
    byId("snippet-status").textContent = "Selected: press Ctrl+C or ⌘C to copy";
  }
}

for (const button of document.querySelectorAll("[data-snippet]")) {
  button.addEventListener("click", () => copy(button.dataset.snippet));
}

/** `write` gives the file's text. If it fails, the dialog says why. */
function offerFile(id, name, type, write) {
  byId(id).addEventListener("click", async () => {
    closeMenu();
    try {
      const href = URL.createObjectURL(new Blob([await track(write(result))], { type }));
      el("a", { href, download: name }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      showDialog(`${name} could not be made`, `${error.title}. ${error.message}`);
    }
  });
}

offerFile("counts-csv", "counts.csv", "text/csv", countsCsv);

offerFile("topic-set", "topics.json", "application/json", async (shown) => JSON.stringify(await topicSet(shown)));

// If grouping failed, the file holds the top hits.
offerFile("csv", "clusters.csv", "text/csv", async (shown) => {
  const read = [...new Map(shown.groups.flatMap(({ hits }) => hits.map((hit) => [hit.key, hit]))).values()];
  return hitsCsv(shown, read.length ? await inFull(shown, read) : await topHits(shown));
});
