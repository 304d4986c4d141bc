// Rows of numbers.

import { element } from "../shell.mjs";
import { View } from "./view.mjs";

export class Table extends View {
  render({ columns, rows, note }) {
    const cells = (tag, texts) => texts.map((text, i) => element(tag, { className: columns[i].startsWith("published") ? "published" : "" }, text));
    const body = rows.map((row) => element("tr", {}, cells("td", row)));
    this.box ??= this.area.appendChild(element("div", { className: "table results", tabIndex: 0 }));
    this.box.replaceChildren(element("table", {}, element("thead", {}, element("tr", {}, cells("th", columns))), element("tbody", {}, body)));
    this.showLegend({ note });
  }
}
