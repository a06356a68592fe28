// Drop-down menus are <details> elements that close when attention moves elsewhere.

const openMenus = () => document.querySelectorAll(".menu[open]");

for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
  });
}

/** Close the open menu and hand the focus back to its button. Returns whether there was one. */
export function closeMenu() {
  const [menu] = openMenus();
  if (!menu) return false;
  menu.open = false;
  menu.querySelector("summary").focus();
  return true;
}
