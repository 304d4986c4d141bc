// Lines that an observer has computed, perhaps with a table beside them.

import { element } from "../shell.mjs";
import { theme } from "../theme.mjs";
import { lineStyle, Plot } from "./plot.mjs";

const LONGEST_SPELLED = 16;
const SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star"];

// A long pattern is drawn as a strip, with a tick for each stretch of fixed genes.
function patternOf(pattern) {
  if (pattern.length <= LONGEST_SPELLED) return element("code", {}, pattern);
  const ticks = [...pattern.matchAll(/[1#]+|0+/g)].slice(0, 200).map(({ 0: genes, index }) => {
    const tick = element("i", { className: genes[0] === "0" ? "zero" : "one" });
    Object.assign(tick.style, { left: `${(100 * index) / pattern.length}%`, width: `${(100 * genes.length) / pattern.length}%` });
    return tick;
  });
  return element("span", { className: "strip", title: pattern }, ticks);
}

function tableOf({ columns, rows }) {
  const heading = element("tr", {}, element("td", { colSpan: rows[0]?.pattern ? 2 : 1 }), columns.map((name) => element("th", {}, name)));
  const body = rows.map(({ name, colour, pattern, cells }) => {
    const label = element("th", {}, name);
    label.style.color = theme().colour(colour ?? "ink");
    const shape = pattern ? element("td", {}, patternOf(pattern)) : null;
    if (shape) shape.style.color = label.style.color;
    return element("tr", {}, label, shape, cells.map((cell) => element("td", {}, String(cell))));
  });
  return element("table", {}, element("thead", {}, heading), element("tbody", {}, body));
}

const axisOf = ({ title, range, ticks, log }) => ({ title, range, type: log ? "log" : "linear", tickvals: ticks?.values, ticktext: ticks?.labels, tickangle: 0 });

export class Chart extends Plot {
  render(picture) {
    const traces = picture.traces.map((trace) => ({
      x: trace.x,
      y: trace.y,
      name: trace.name ?? "",
      showlegend: Boolean(trace.name),
      type: trace.bars ? "bar" : "scatter",
      mode: trace.scatter ? "markers" : trace.markers || trace.x.length === 1 ? "lines+markers" : "lines",
      line: lineStyle(trace, trace.dash ? 0.7 : 1),
      marker: { symbol: SYMBOLS[trace.colour % SYMBOLS.length] ?? "circle", size: (trace.faint ? 4.5 : 6.5) * theme().weight, opacity: trace.faint ? 0.45 : 1, color: theme().colour(trace.colour) },
    }));
    const band = { type: "rect", yref: "paper", y0: 0, y1: 1, layer: "below", line: { width: 0 } };
    const shaded = picture.band ? [{ ...band, x0: picture.band - 0.4, x1: picture.band + 0.4, fillcolor: theme().colour("brand-0") }] : [];
    this.plot(traces, axisOf(picture.x), axisOf(picture.y), { shapes: shaded });
    if (picture.table) {
      this.table ??= this.inside.appendChild(element("div", { className: "table", tabIndex: 0 }));
      this.table.replaceChildren(tableOf(picture.table));
    }
    const named = picture.traces.filter((trace) => trace.name);
    const keyOf = ({ name, colour, dash, scatter, bars }) => ({ label: name, colour, ...(scatter || bars ? { shape: bars ? "square" : "circle" } : { line: dash ?? "solid" }) });
    this.showLegend({ keys: named.map(keyOf), ...picture });
  }
}
