// Changing a run. The past cannot change, so a change made there goes into a fork.

import { call, Refused } from "./api.mjs";
import { Form, nested, same, valueAt } from "./forms.mjs";
import { navigate, patiently, setProps, toast, whole, withMemory } from "./shell.mjs";

export function editing(stage, signal) {
  const [session] = stage.sessions;
  let shown = null;

  const forkHere = (seed) => patiently(session.send("POST", "/fork", { step: session.at, seed }), "Replaying…");
  const enter = (fork) => navigate(withMemory(`/runs/${fork.id}`, stage.options));

  async function change(method, path, body) {
    if (session.at === null) return session.send(method, path, body);
    const fork = await forkHere();
    try {
      await call(method, `/runs/${fork.id}${path}`, body);
    } catch (refusal) {
      await call("DELETE", `/runs/${fork.id}`);
      throw refusal;
    }
    toast(`The past stays as it was: your change is in this fork, from step ${whole(fork.step)}.`);
    enter(fork);
  }

  async function knobsTurned(form, changed) {
    const known = { algorithm: session.shown.parameters };
    // Dash also reports the values that `show` has set, and perhaps only after the run has moved on.
    const isTheUsers = (input) => [known, shown].every((values) => !same(input.value, valueAt(values, input.id.path)));
    const turned = changed.find((input) => form.active.includes(input) && isTheUsers(input));
    if (!turned) return form.blame(null);
    try {
      await change("PATCH", "/parameters", nested(turned.id.path, turned.value).algorithm);
      form.blame(null);
    } catch (refusal) {
      const isTyped = !["slider", "choice", "boolean"].includes(turned.id.role);
      if (!isTyped) form.show(known);
      if (!(refusal instanceof Refused && isTyped && form.blame(refusal))) throw refusal;
    }
  }

  stage.afterDrawing = () => {
    const current = { algorithm: session.shown.parameters };
    if (!same(shown, current)) new Form("knobs").show((shown = current));
  };
  stage.place = (genome) => change("POST", "/individuals", { genome }).catch(reportError);

  async function addTyped({ key, target }) {
    if (key !== "Enter" || target.id !== "newcomer") return;
    try {
      await change("POST", "/individuals", { genome: target.value });
      setProps("newcomer", { error: null });
    } catch (refusal) {
      setProps("newcomer", { error: refusal.reason });
    }
  }
  stage.root.addEventListener("keydown", addTyped, { signal });

  const actions = {
    async fork({ reseed }) {
      const fork = await forkHere(reseed ? Math.floor(Math.random() * 1e6) : null);
      toast(`Forked at step ${whole(fork.step)}. Change something, then play.`);
      enter(fork);
    },
    async "edit-copy"() {
      const { spec } = await session.send("GET", "/recipe?step=0");
      navigate(withMemory("/new", { ...spec, algorithm: session.shown.parameters }));
    },
  };
  return { actions, forms: { knobs: knobsTurned } };
}
