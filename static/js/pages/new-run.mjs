// The form for a new run.

import { Refused } from "../api.mjs";
import { Form } from "../forms.mjs";
import { remember, remembered, setProps, setText } from "../shell.mjs";
import { startRun } from "./home.mjs";

function specOf(form) {
  const { problem, ...spec } = form.json;
  return problem?.name ? { problem, ...spec } : spec;
}

export function newRunPage(root, signal) {
  queueMicrotask(() => setProps("draft", { data: remembered() }));

  // Dash builds the inputs for an algorithm and a problem, so it must do so again when either is exchanged.
  const rebuilt = new MutationObserver(() => new Form("new").hideUnused());
  rebuilt.observe(root, { childList: true, subtree: true });
  signal.addEventListener("abort", () => rebuilt.disconnect());

  function changed(form) {
    const spec = specOf(form);
    const isNew = (part) => spec[part]?.name !== root.querySelector(`#${part}-section [data-built]`)?.dataset.built;
    const { algorithm, problem, seed } = spec;
    if (isNew("algorithm")) setProps("draft", { data: { algorithm: { name: algorithm.name }, problem: problem ?? {}, seed } });
    else if (isNew("problem")) setProps("draft", { data: { ...spec, problem: { name: problem.name } } });
    else remember(spec);
  }

  async function submit() {
    const form = new Form("new");
    const error = root.querySelector("#form-error");
    setText(error, "");
    try {
      await startRun("/runs", specOf(form));
    } catch (refusal) {
      if (!(refusal instanceof Refused)) throw refusal;
      form.blame(refusal);
      setText(error, refusal.message);
    }
  }

  return { forms: { new: changed }, actions: { submit } };
}
