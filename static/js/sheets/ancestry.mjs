// An individual's family tree.

import { get } from "../api.mjs";
import { element, patiently, whole } from "../shell.mjs";
import { geneStrip, sourceKey } from "./figures.mjs";

const [USUAL_GENERATIONS, MOST_GENERATIONS] = [2, 5];

export function ancestryActions(stage) {
  const [session] = stage.sessions;
  const dialog = stage.root.querySelector("dialog.ancestry");
  let asked = null;

  function branch(node, role = "") {
    const about = [element("strong", {}, `${node.label} · value ${node.value}`), geneStrip(node), element("small", {}, node.origin)];
    const card = element("button", { className: `relative ${role}`, onclick: () => open(node).catch(reportError) }, about);
    const parents = node.parents.map((parent, i) => branch(parent, i ? "father" : "mother"));
    return element("div", { className: "branch" }, card, parents.length ? element("div", { className: "parents" }, parents) : null);
  }

  async function open({ individual, step, generations = asked?.generations ?? USUAL_GENERATIONS }) {
    asked = { ...(individual && { individual }), step, generations };
    const tree = await patiently(get(`/runs/${session.id}/ancestry?${new URLSearchParams(asked)}`), "Replaying the past…");
    dialog.querySelector("[data-field=title]").textContent = `The ancestry of #${tree.individual} at step ${whole(step)}`;
    dialog.querySelector("[data-action=ancestry-deeper]").disabled = generations >= MOST_GENERATIONS;
    const key = sourceKey("from the upper parent", "from the lower parent", "mutated", "made from both");
    dialog.querySelector(".tree").replaceChildren(key, branch(tree));
    if (!dialog.open) dialog.showModal();
  }

  return {
    ancestry: () => open({ individual: stage.focus, step: session.parts.get(session.stage)?.step ?? stage.transport.step }),
    "ancestry-deeper": () => open({ ...asked, generations: asked.generations + 1 }),
  };
}
