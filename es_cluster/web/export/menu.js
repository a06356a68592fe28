// The export menu.

import { closeMenu } from "../controls/menus.js";
import { byId, el } from "../dom.js";
import { toCsv } from "./csv.js";
import { SNIPPETS } from "./snippets.js";

let result;

export function offerExport(given) {
  result = given;
  for (const button of byId("export").querySelectorAll("button")) button.disabled = !result;
}

async function copy(language) {
  closeMenu();
  const code = SNIPPETS[language](result);
  byId("snippet-title").textContent = `This search in ${language}`;
  byId("snippet-code").textContent = code;
  byId("snippet-status").textContent = "";
  byId("snippet").showModal();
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

byId("csv").addEventListener("click", () => {
  closeMenu();
  const href = URL.createObjectURL(new Blob([toCsv(result.groups)], { type: "text/csv" }));
  el("a", { href, download: "clusters.csv" }).click();
  URL.revokeObjectURL(href);
});
