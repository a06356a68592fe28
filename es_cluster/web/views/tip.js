// One tooltip, for any element with `data-tip`.

import { byId, pixels, setStyle } from "../dom.js";

const tip = byId("tip");

addEventListener("pointerover", ({ target, pointerType }) => {
  const source = target.closest("[data-tip]");
  tip.hidden = !source || pointerType === "touch";
  if (tip.hidden) return;
  tip.textContent = source.dataset.tip;
  const { left, top, width } = source.getBoundingClientRect();
  const centred = left + (width - tip.offsetWidth) / 2;
  setStyle(
    tip,
    pixels({ left: Math.max(8, Math.min(centred, innerWidth - tip.offsetWidth - 8)), top: top - tip.offsetHeight - 8 }),
  );
});

addEventListener("statechange", () => (tip.hidden = true));
