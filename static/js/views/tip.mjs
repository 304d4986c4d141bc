// The individual that the viewer points at.

import { element } from "../shell.mjs";
import { View } from "./view.mjs";

export class Tip extends View {
  render({ title, text }) {
    const hint = "Point at an individual to see its genes. Click to hold it.";
    this.area.replaceChildren(...(title ? [element("strong", {}, title), element("code", {}, text)] : [hint]));
  }
}
