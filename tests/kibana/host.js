// Runs Vega specs as Kibana and OpenSearch Dashboards do, once their data is in: interpreted, at the panel's size,
// with the product's colours and its filter functions. host.py does the searching and keeps the filters.
import { expressionInterpreter } from "/vega-interpreter.js";

const THEMES = {
  light: { title: "#1d2a3e", label: "#516381", grid: "#e3e8f2" },
  dark: { title: "#cad3e2", label: "#8e9fbc", grid: "#2b394f" },
};

window.calls = [];
window.problems = [];
window.views = {};

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

async function draw({ name, title, grid, spec, error }, { title: strong, label, grid: lines }) {
  const section = element("section", document.querySelector("main"), { id: name });
  section.style.gridArea = `${grid.y + 1} / ${grid.x + 1} / span ${grid.h} / span ${grid.w}`;
  element("h2", section, { textContent: title });
  if (!spec && !error) return element("p", section, { className: "own", textContent: "Drawn by the product itself" });
  if (error) return element("pre", section, { textContent: error });
  const vis = element("div", section, { className: "vis" });
  const [container, controls] = ["view", "controls"].map((className) => element("div", vis, { className }));

  const { kibana, ...own } = spec.config;
  const filled = (name, fill) => ({ [name]: { fill, ...own.style?.[name] } });
  const style = { ...filled("guide-label", label), ...filled("group-subtitle", strong) };
  const config = { ...own, style, axis: { gridColor: lines }, rect: { fill: "#54b399" }, rule: { stroke: "#54b399" } };
  const fits = spec.autosize !== "none";
  const autosize = { type: spec.autosize ?? "fit", contains: "padding" };
  const sized = fits ? { width: "container", height: "container", autosize } : { autosize };
  const logger = vega.logger(vega.Warn);
  logger.warn = logger.error = (...parts) => problems.push(`${name}: ${parts.join(" ")}`);
  const runtime = vega.parse({ ...spec, ...sized, config }, undefined, { ast: true });
  const view = new vega.View(runtime, { expr: expressionInterpreter, renderer: kibana.renderer, logger });
  const resize = () => (fits ? view.width(container.clientWidth).height(container.clientHeight - 6) : view);
  resize().initialize(container, controls); // The view is measured once, before the controls take their room.
  view.tooltip((handler, event, item, value) => (window.tooltip = JSON.parse(JSON.stringify(value ?? null))));
  views[name] = { view, resize };
  await view.hover().runAsync();
}

window.show = async ({ panels, prefix, pills, theme }) => {
  for (const action of ["AddFilter", "RemoveFilter"]) {
    vega.expressionFunction(prefix + action, function (...parts) {
      this.context.dataflow.runAfter(() => calls.push([action, ...JSON.parse(JSON.stringify(parts))]));
    });
  }
  Object.values(views).forEach(({ view }) => view.finalize());
  views = {};
  document.body.className = theme;
  document.querySelectorAll("main, #filters").forEach((parent) => parent.replaceChildren());
  pills.forEach((textContent) => element("span", document.getElementById("filters"), { textContent }));
  for (const panel of panels) await draw(panel, THEMES[theme]);
};

window.resizePanels = () => Promise.all(Object.values(views).map(({ resize }) => resize().runAsync()));

// OpenSearch Dashboards refuses a spec with names that could lead to the page, or with a computed member.
window.isBarred = (expression) => {
  const names = /^(window|document|global|globalThis|top|parent|frames|self|view|constructor|prototype)$/;
  let barred = false;
  vega.parseExpression(expression).visit(({ type, name, computed, property }) => {
    barred ||= type === "Identifier" ? names.test(name) : computed && !["Literal", "Identifier"].includes(property.type);
  });
  return barred;
};
