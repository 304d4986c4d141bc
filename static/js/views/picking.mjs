// Finding the individual under the pointer, and ringing the one in focus. `placed` pairs layers with their points.

import { theme } from "../theme.mjs";

const REACH = 16;

const idsOf = (layer) => layer.ids ?? (layer.numbered ? Array.from({ length: layer.xy.length / 2 }, (_, i) => i + 1) : []);
const pointOf = (layer, index) => layer.point_of?.[index] ?? index;

export const everybody = (placed) => placed.map(([layer]) => [...idsOf(layer)]).find((ids) => ids.length) ?? [];

export function individualAt(placed, axes, px, py) {
  let [found, nearest] = [null, REACH];
  for (const [layer, xy] of placed) {
    if (layer.mark === "image") {
      const row = Math.floor(((axes.pointAt(px, py)[1] - layer.y[0]) / (layer.y[1] - layer.y[0])) * layer.cells.shape[0]);
      found ??= layer.ids?.[row] ?? null;
      continue;
    }
    idsOf(layer).forEach((id, index) => {
      const i = pointOf(layer, index);
      const distance = Math.hypot(axes.px(xy[2 * i]) - px, axes.py(xy[2 * i + 1]) - py);
      if (distance < nearest) [found, nearest] = [id, distance];
    });
  }
  return found;
}

export function ring(brush, placed, axes, id) {
  const { colour, weight } = theme();
  Object.assign(brush, { strokeStyle: colour("focus"), lineWidth: 2.5 * weight });
  for (const [layer, xy] of placed) {
    const index = layer.numbered ? id - 1 : (layer.ids?.indexOf(id) ?? -1);
    if (index < 0) continue;
    brush.beginPath();
    if (layer.mark === "image") {
      const edge = (row) => axes.py(layer.y[0] + (row / layer.cells.shape[0]) * (layer.y[1] - layer.y[0]));
      brush.rect(axes.px(layer.x[0]), edge(index), (layer.x[1] - layer.x[0]) * axes.xScale, edge(index + 1) - edge(index));
    } else {
      const i = pointOf(layer, index);
      brush.arc(axes.px(xy[2 * i]), axes.py(xy[2 * i + 1]), 11 * weight, 0, 2 * Math.PI);
    }
    brush.stroke();
  }
}
