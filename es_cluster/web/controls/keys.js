// Keys beyond those that the native controls bring.

import { byId } from "../dom.js";
import { openGroup } from "../views/selection.js";
import { closeMenu } from "./menus.js";

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || byId("snippet").open) return;
  if (event.key === "Escape" && closeMenu()) return;
  if (event.target.matches("input:not([type=checkbox], [type=radio]), select")) return;
  if (event.key === "Escape") openGroup("");
  if (event.key === "/") {
    event.preventDefault();
    byId("q").focus();
    byId("q").select();
  }
});

byId("clusters").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const row = event.target.closest("li");
  if (!step || !row) return;
  event.preventDefault();
  const rows = [...byId("clusters").querySelectorAll("li")].filter((li) => li.checkVisibility());
  const next = rows[rows.indexOf(row) + step];
  if (!next) return;
  (next.querySelector(event.target.localName) ?? next.querySelector("button")).focus();
  openGroup(next.dataset.group);
});
