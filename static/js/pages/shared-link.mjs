// A link that holds a recipe.

import { remembered } from "../shell.mjs";
import { startRun } from "./home.mjs";

export function sharedLinkPage(root) {
  const recipe = remembered();
  const shown = recipe.spec ? JSON.stringify(recipe, null, 2) : "The link is incomplete. Copy all of it, and try again.";
  root.querySelector("[data-field=recipe]").textContent = shown;
  return { actions: { replay: () => startRun("/runs/replay", recipe) } };
}
