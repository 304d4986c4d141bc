// A scene's landscape in three dimensions, with its points standing on it.

import { clamp, element } from "../shell.mjs";
import { theme } from "../theme.mjs";
import { loadPlotly } from "./plot.mjs";

const nearest = (ticks, value) => clamp(Math.round(((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (ticks.length - 1)) || 0, 0, ticks.length - 1);
const rowsOf = (grid) => Array.from({ length: grid.shape[0] }, (_, i) => [...grid.subarray(i * grid.shape[1], (i + 1) * grid.shape[1])]);

export class Surface {
  constructor(scene) {
    this.scene = scene;
    this.graph = scene.area.appendChild(element("div"));
    loadPlotly().then(() => scene.restyle());
  }

  show({ surface, layers, x: across, y: up }) {
    if (!window.Plotly || !surface) return;
    const { colour, palettes, font, fontSize, weight } = theme();
    if (this.source !== surface || this.palettes !== palettes) {
      const colorscale = [1, 64, 128, 192, 255].map((shade) => [(shade - 1) / 254, palettes.land.css[shade]]);
      const [z, surfacecolor] = [surface.z, surface.shade].map(rowsOf);
      this.ground = { type: "surface", x: surface.x, y: surface.y, z, surfacecolor, colorscale, showscale: false, opacity: 0.65 };
      Object.assign(this, { source: surface, palettes });
    }
    const dots = layers.filter((layer) => layer.mark === "points").map(({ xy, label, colour: tint, shape }) => {
      const [x, y] = [0, 1].map((axis) => [...xy].filter((_, i) => i % 2 === axis));
      const z = x.map((_, i) => this.ground.z[nearest(surface.y, y[i])][nearest(surface.x, x[i])]);
      const marker = { color: colour(tint ?? 0), size: (shape === "star" ? 7 : 4.5) * weight, symbol: shape ? "diamond" : "circle" };
      return { type: "scatter3d", mode: "markers", name: label, x, y, z, marker, hoverinfo: "name" };
    });
    const axis = (text, range) => ({ title: { text }, range, gridcolor: colour("line"), zeroline: false });
    const axes = { xaxis: axis(across.title, across.range), yaxis: axis(up.title, up.range), zaxis: axis("value") };
    const layout = {
      width: this.scene.width,
      height: this.scene.height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      paper_bgcolor: colour("panel"),
      font: { family: font, size: fontSize, color: colour("muted") },
      showlegend: false,
      uirevision: "kept",
      scene: { ...axes, aspectratio: { x: 1, y: 1, z: 0.55 }, camera: { eye: { x: 0.85, y: -1.1, z: 1.25 }, center: { x: 0, y: 0, z: -0.12 } } },
    };
    // Redrawing under the user's hand would snap the camera back.
    if (!this.graph.matches(":active")) Plotly.react(this.graph, [this.ground, ...dots], layout, { displayModeBar: false });
  }

  async picture() {
    return (await fetch(await Plotly.toImage(this.graph, { format: "png", scale: 2 }))).blob();
  }

  close() {
    window.Plotly?.purge(this.graph);
    this.graph.remove();
  }
}
