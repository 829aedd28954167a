// Each pool's use over the whole run, with the present moment marked. A click goes to that moment.

import { action, onRender } from "./actions.js";
import { placeLink } from "./code.js";
import { $, fill, h, svg } from "./dom.js";
import { count, size } from "./format.js";
import { advance, current, toStep } from "./program.js";
import { coverage } from "./reports.js";
import { state } from "./workspace.js";

/** Of 1000. The rest leaves room for a bundle that commits in the very last step. */
const WIDTH = 985;

onRender(() => {
  const { run, view, file } = state;
  $("pools").hidden = view !== "pools";
  if (view !== "pools") return;
  const survey = run?.loaded.survey;
  const pools = survey?.pool_use?.filter(({ samples }) => samples.length) ?? [];
  const top = Math.max(1, ...pools.map(({ samples }) => fullest(samples).used_bytes));
  const hint = pools.length
    ? `Each pool holds ${size(file.pool_bytes)}. Click to go to a bundle.`
    : "The program has no tile bundle.";
  fill(
    $("charts"),
    pools.map((pool) => chart(pool, survey.steps, top)),
  );
  fill(
    $("pool-axis"),
    pools.length > 0 && [h("span", {}, 0), h("span", {}, count(survey.steps, "step"))],
  );
  fill(
    $("pool-readout"),
    h(
      "span",
      { class: "muted" },
      run ? coverage(run.loaded) || hint : "Run a program to see how full its pools get.",
    ),
  );
});

const fullest = (samples) => samples.reduce((a, b) => (b.used_bytes > a.used_bytes ? b : a));

const goTo = action(
  ({ steps }, pe) => current() && advance(toStep(steps, pe), { from: state.run }),
);

/** All share one scale. The drawing is in steps and bytes, and is stretched to fit. */
function chart({ pe, samples }, steps, top) {
  const [name, peak] = [pe == null ? "Shared" : `PE${pe}`, fullest(samples)];
  const x = (at) => (WIDTH * at) / steps;
  const outline = samples.map((each) => `H${x(each.steps)}V${100 - (100 * each.used_bytes) / top}`);
  // After its last bundle, no tile is read again.
  const lasting = state.session.tile_lifetime !== "last_use";
  const end = lasting ? 1000 : x(samples.at(-1).steps) + 1000 - WIDTH;
  const rule = (kind, at) => svg("path", { class: kind, d: at > steps ? "" : `M${x(at)} 0V100` });
  const pointer = rule("pointer", Infinity);
  const nearest = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = (each) =>
      Math.abs(each.steps - (steps * (clientX - left) * 1000) / WIDTH / width);
    return samples.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  };
  const point = (sample) => {
    pointer.setAttribute("d", `M${x(sample.steps)} 0V100`);
    const moment = `, after ${count(sample.steps, "step")}`;
    fill(
      $("pool-readout"),
      h("b", {}, name),
      `: ${size(sample.used_bytes)} at `,
      placeLink(sample),
      moment,
    );
  };
  return h(
    "figure",
    { dataset: { pool: name } },
    h(
      "figcaption",
      {},
      h("b", {}, name),
      h(
        "button",
        {
          class: "link",
          dataset: { key: name },
          title: "Go to the peak",
          onclick: () => goTo(peak, pe),
        },
        `peak ${size(peak.used_bytes)}`,
      ),
    ),
    svg(
      "svg",
      {
        viewBox: "0 0 1000 100",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `${name}'s pool over the run`,
        onpointermove: (event) => point(nearest(event)),
        onpointerleave: () => pointer.setAttribute("d", ""),
        onclick: (event) => goTo(nearest(event), pe),
      },
      svg("path", { class: "use", d: `M${x(samples[0].steps)} 100${outline.join("")}H${end}V100` }),
      rule("now", state.run.steps),
      pointer,
    ),
  );
}
