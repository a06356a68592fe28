// Keys beyond those that the native controls bring.

import { byId } from "../dom.js";
import { closeGroup, openGroup } from "../views/selection.js";
import { closeMenu } from "./menus.js";

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("snippet").open) return;
  if (event.key === "Escape" && closeMenu()) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), select")) return;
  if (event.key === "Escape") closeGroup();
  if (event.key === "/") {
    event.preventDefault();
    byId("q").focus();
    byId("q").select();
  }
});

// Tab stops at only one row of the clusters. The arrows move among the rows.
byId("results").addEventListener("keydown", (event) => {
  const row = event.target.closest("[data-row]");
  if (!row) return;
  const rows = [...row.closest(".scroll").querySelectorAll("[data-row]")].filter((one) => one.checkVisibility());
  const at = rows.indexOf(row);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  if (!rows[to]) return;
  rows[to].querySelector(event.target.localName).focus();
  openGroup(rows[to].dataset.group);
});
