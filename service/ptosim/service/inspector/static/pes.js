// Each PE's place and pool, and the registers of the one in view.

import { action, onRender } from "./actions.js";
import { $, classes, fill, h } from "./dom.js";
import { PES, address, size, symbolOf } from "./format.js";
import { hasEnded } from "./run.js";
import { state, turnTo } from "./workspace.js";

const NO_FILE = { used_bytes: [0, 0, 0, 0], shared_used_bytes: 0, pool_bytes: 1 };

/** The registers as they were last drawn, and as they were at the pause before that. */
let [drawn, earlier] = [{}, null];

onRender(() => {
  const { used_bytes, shared_used_bytes, pool_bytes } = state.file ?? NO_FILE;
  fill(
    $("pe-list"),
    PES.map((pe) =>
      h(
        "button",
        {
          class: "pe",
          dataset: { key: `pe${pe}` },
          title: `Show and step PE${pe}`,
          "aria-pressed": pe === state.pe,
          disabled: state.file ? null : "",
          onclick: action(() => turnTo(pe)),
        },
        gauge(`PE${pe}`, used_bytes[pe], pool_bytes),
        state.run && whereabouts(state.run, pe),
      ),
    ),
    h("div", { class: "pe" }, gauge("Shared", shared_used_bytes, pool_bytes)),
  );
  drawRegisters();
});

const gauge = (name, used, max) => [
  h("b", {}, name),
  h("progress", { value: used, max, "aria-label": `${name}'s pool`, title: `of ${size(max)}` }),
  h("span", { class: "amount" }, size(used)),
];

function whereabouts(run, pe) {
  const standing = run.standing(pe);
  const say = (text, kind = "") => h("span", { class: `place clipped ${kind}`, title: text }, text);
  if (!standing) return say("not started");
  const { state: how, exit_status } = standing;
  if (hasEnded(standing)) return say(how === "exited" ? `exited with ${exit_status}` : "ended");
  const faulted = run.fault?.pe === pe;
  const place = faulted ? run.fault : standing;
  const text = [
    place.line && `line ${place.line}`,
    (place.symbol || !place.line) && symbolOf(place),
  ];
  const verb = faulted ? "faulted at " : how === "waiting" ? "waits at " : "";
  return say(verb + text.filter(Boolean).join(" · "), faulted ? "failed" : "mono");
}

function drawRegisters() {
  const { run, pe, gprs, scalars } = state;
  const queue = (name) => scalars?.[name].map((value, age) => [`${name}#${age + 1}`, value]) ?? [];
  const named = Object.entries(gprs).filter(([name]) => name !== "zero");
  const values = new Map([...named, ...queue("t"), ...queue("u")]);
  if (run !== drawn.run || pe !== drawn.pe) {
    earlier = run && run.loaded === drawn.run?.loaded && pe === drawn.pe ? drawn.values : null;
  }
  drawn = { run, pe, values };
  const row = ([name, value]) =>
    h(
      "div",
      {
        class: classes({ zero: !value, changed: earlier && earlier.get(name) !== value }),
        dataset: { name },
        title: `${name} = ${BigInt.asIntN(64, BigInt(value))}`,
      },
      h("dt", {}, name),
      h("dd", {}, address(value)),
    );
  fill($("registers"), [...values].map(row));
  $("pc").textContent = run?.standing(pe) ? `pc ${address(scalars.pc)}` : "";
}
