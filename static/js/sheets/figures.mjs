// The small pictures of a step's explanation: genes, a wheel, and arrows that add up.

import { element, short, svg } from "../shell.mjs";

const SOURCES = ["mother", "father", "mutated", "both"];
const MOST_SPELLED = 40;
const MOST_LABELLED = 16;

export function geneStrip({ genes, sources, more }, cuts = []) {
  const width = Math.max(...genes.map((gene) => gene.length));
  const isDense = genes.length * width > MOST_SPELLED * (width > 2 ? 2.5 : 1);
  const areBits = genes.every((gene) => gene === "0" || gene === "1");
  const [low, high] = [Math.min(...genes), Math.max(...genes)];
  const cells = genes.map((gene, i) => {
    const looks = [SOURCES[sources[i]], !areBits && isDense && "one", areBits && gene === "1" && "one", cuts.includes(i + 1) && "cut"];
    const cell = element("i", { className: looks.filter(Boolean).join(" "), title: gene }, isDense ? "" : gene);
    if (isDense && !areBits) cell.style.opacity = 0.2 + (0.8 * (gene - low)) / (high - low) || 1; // Too many to spell.
    return cell;
  });
  const look = isDense ? "dense" : width > 2 ? "wide" : "";
  return element("span", { className: `genes ${look}` }, cells, more ? "…" : null);
}

export function sourceKey(...labels) {
  const entry = (label, source) => element("span", {}, geneStrip({ genes: ["0", "1"], sources: [source, source] }), label);
  return element("p", { className: "source-key" }, labels.map(entry));
}

function genomes({ rows, cuts }) {
  const lines = rows.flatMap((row) => [element("span", {}, row.label), geneStrip(row, cuts)]);
  return element("div", { className: "gene-rows" }, lines);
}

function wheel(_, { slices, total, pointer, chosen }) {
  if (!slices) return element("p", {}, "The wheel has too many slices to draw.");
  const rim = (amount, radius) => [Math.sin, (angle) => -Math.cos(angle)].map((f) => radius * f((2 * Math.PI * amount) / total));
  let edge = 0;
  const parts = slices.flatMap((width, i) => {
    const [from, to] = [edge, (edge += width) - 1e-6 * total];
    if (!width) return [];
    const d = `M0 0L${rim(from, 100)}A100 100 0 ${+(width > total / 2)} 1 ${rim(to, 100)}Z`;
    const slice = svg("path", { d, class: `slice ${chosen === i + 1 ? "chosen" : ""}` });
    const [x, y] = rim((from + to) / 2, 120);
    const label = svg("text", { x, y, "text-anchor": x > 15 ? "start" : x < -15 ? "end" : "middle" }, `#${i + 1}: ${short(width)}`);
    return slices.length <= MOST_LABELLED || chosen === i + 1 ? [slice, label] : [slice];
  });
  const hand = pointer === undefined ? [] : [svg("path", { d: `M0 0L${rim(pointer, 106)}`, class: "pointer" }), svg("circle", { r: 5 })];
  return svg("svg", { viewBox: "-210 -132 420 264", role: "img", "aria-label": "The roulette wheel" }, parts, hand);
}

// Tip to tail. The last arrow is the result, and starts from the beginning.
function arrows({ arrows: all }) {
  let tip = [0, 0];
  const spans = all.map(({ uv }, i) => (i < all.length - 1 ? [tip, (tip = [tip[0] + uv[0], tip[1] + uv[1]])] : [[0, 0], uv]));
  const extent = (axis) => [Math.min, Math.max].map((f) => f(...spans.flat().map((point) => point[axis])));
  const [[left, right], [low, high]] = [extent(0), extent(1)];
  const scale = 220 / (Math.max((right - left) / 1.2, high - low) || 1);
  const at = ([x, y]) => [(x - (left + right) / 2) * scale + 70, ((low + high) / 2 - y) * scale];
  const parts = spans.map(([from, to], i) => {
    const [[x, y], [tipX, tipY]] = [at(from), at(to)];
    const turn = `translate(${tipX} ${tipY}) rotate(${(Math.atan2(tipY - y, tipX - x) * 180) / Math.PI})`;
    const head = Math.hypot(tipX - x, tipY - y) > 4 ? [svg("path", { d: "M2 0L-9 -5V5Z", transform: turn })] : [];
    const key = [svg("path", { d: `M-205 ${22 * i - 40}h18`, class: "shaft" }), svg("text", { x: -180, y: 22 * i - 40 }, all[i].label)];
    const look = i < all.length - 1 ? { style: `color: var(--c${i})` } : { class: "result" };
    return svg("g", look, svg("path", { d: `M${x} ${y}L${tipX} ${tipY}`, class: "shaft" }), head, key);
  });
  return svg("svg", { viewBox: "-210 -132 430 264", role: "img", "aria-label": "Arrows, on the first two axes", class: "arrows" }, parts);
}

export const drawFigure = (figure, values) => ({ genomes, wheel, arrows })[figure.kind](figure, values);
