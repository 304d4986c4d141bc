// What all renderers share: knowing when to draw, the legend and the notes.

import { element, setText, whole } from "../shell.mjs";
import { theme } from "../theme.mjs";

function swatch({ colour = "ink", shape = "square", line }) {
  const mark = element("i", { className: line ? `line ${line}` : shape });
  mark.style.color = theme().colour(colour);
  return mark;
}

function colourScale({ title, palette, low, high }) {
  const bar = element("i", { className: "ramp" });
  bar.style.background = theme().palettes[palette].gradient;
  return element("span", { className: "scale" }, `${title} `, element("b", {}, low), bar, element("b", {}, high));
}

export class View {
  isSlow = false;
  drawnAt = 0;
  dirty = true;
  #part = null;
  #legend = "";
  #blamed;

  constructor(frame, panel, sessions, stage) {
    Object.assign(this, { frame, panel, sessions, stage, session: sessions[0] });
    this.area = element("div", { className: "area" });
    this.legend = element("div", { className: "legend" });
    this.warning = element("p", { className: "warning" });
    this.message = element("p", { className: "message" }, "Preparing this view…");
    this.inside = frame.querySelector(".inside");
    this.inside.replaceChildren(this.area, this.legend, this.warning, this.message);
    this.resizes = new ResizeObserver(([{ contentRect }]) => {
      [this.width, this.height] = [Math.floor(contentRect.width), Math.floor(contentRect.height)];
      this.restyle();
    });
    this.resizes.observe(this.area);
  }

  get part() {
    return this.session.parts.get(this.panel.id);
  }

  get isStale() {
    return Boolean(this.width && this.part) && (this.dirty || this.part !== this.#part);
  }

  draw(now) {
    const { part } = this;
    const isNew = part !== this.#part;
    [this.#part, this.dirty, this.drawnAt] = [part, false, now];
    const { error, field } = part.content;
    setText(this.message, error ? `${field ? `Check the ${field.replace("_", " ")}` : "Sorry"}: ${error}` : "");
    this.#blame(error ? this.panel.options.find(({ name }) => name === field) : undefined);
    if (error) return;
    this.render(part.content, isNew, now);
    this.frame.dataset.step = this.stepOf(part);
    if (this.panel.compared && this.panel.kind !== "series") this.frame.querySelector("h2").dataset.at = whole(part.step);
  }

  stepOf(part) {
    return part.step;
  }

  showLegend({ keys = [], scale, note, warning = "" }) {
    if (this.#legend === (this.#legend = JSON.stringify([keys, scale, note, warning]))) return;
    const entries = keys.map((key) => element("span", {}, swatch(key), key.label));
    const remark = note ? element("span", { className: "note" }, note) : "";
    this.legend.replaceChildren(...entries, scale ? colourScale(scale) : "", remark);
    setText(this.warning, warning);
  }

  restyle() {
    [this.dirty, this.#legend] = [true, ""];
    this.stage.invalidate();
  }

  refocus() {}

  freeze() {}

  close() {
    this.resizes.disconnect();
  }

  #blame(option) {
    if (option === this.#blamed) return;
    if (this.#blamed) this.stage.blameOption(this.#blamed, null);
    if (option) this.stage.blameOption(option, true);
    this.#blamed = option;
  }
}
