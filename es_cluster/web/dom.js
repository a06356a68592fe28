// Builds elements. Strings only ever become text nodes or attribute values, so no document can inject markup.

export const byId = (id) => document.getElementById(id);

export const el = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace a node's children. Lists are flattened, and what is false, null or empty is left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** `fill` for a pane that scrolls, which goes back to its top. */
export function refill(pane, ...children) {
  if (pane.firstChild) pane.scrollTop = 0; // this lays the page out, which an empty pane can spare
  return fill(pane, children);
}

/** Styles go through the object model, since the content security policy forbids style attributes. */
export function setStyle(node, style) {
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
}

export const pixels = (lengths) => Object.fromEntries(Object.entries(lengths).map(([name, n]) => [name, `${n}px`]));

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name === "style") setStyle(node, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}
