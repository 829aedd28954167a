// The searchable reference of operations, rules and warnings. The address says which entry is open.

import { act, action } from "./actions.js";
import { NO_ENTRY, named, operationLink, record, ruleLink, warningLink } from "./address.js";
import { ask } from "./api.js";
import { $, facts, fill, h, prose } from "./dom.js";
import { hex } from "./format.js";
import { search } from "./search.js";
import { state } from "./workspace.js";

const BASES = {
  cases: "answers recorded from the revision's executable specification",
  asl: "the revision's ASL",
  nearby: "the ASL as it stood some days or weeks from the revision",
  prose: "a decision record or a contract's prose",
  carried: "the revision before, since no change to it is known",
  unimplemented: "nothing: it is refused as not implemented",
};

/** Of the session's revision, or with no session of the default one. */
let isa, operations, rules, warnings;

async function load() {
  const wanted = state.session?.isa || (await ask("v1/revisions")).revisions[0];
  if (wanted === isa) return;
  const paths = [`v1/revisions/${wanted}`, "v1/warnings"];
  [{ isa, operations, rules }, { warnings }] = await Promise.all(paths.map((path) => ask(path)));
  $("reference-isa").textContent = `ISA ${isa}`;
}

/** Open the reference at the entry that the address names. */
export async function showReference() {
  await load();
  if (!$("reference").open) $("reference").showModal();
  list();
  $("entries").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  fill($("entry"), await page());
  $("entry").scrollTop = 0;
}

function page() {
  const [rule, warning, name] = ["rule", "warning", "operation"].map(named);
  const within = state.session ? `?isa=${isa}` : "";
  if (rule) return ask(`v1/rules/${encodeURIComponent(rule)}${within}`).then(rulePage, missing);
  if (warning) return ask(`v1/warnings/${encodeURIComponent(warning)}`).then(warningPage, missing);
  const operation = operations.find((each) => each.name === name);
  const message = name
    ? `There is no operation ${name} in ${isa}.`
    : "Choose an operation, a rule or a warning.";
  return operation ? operationPage(operation) : missing({ message });
}

$("open-reference").onclick = action(showReference);
$("reference").onclose = () => record(NO_ENTRY);
$("search").oninput = list;
$("reference").onkeydown = (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [$("search"), ...$("entries").querySelectorAll("a")];
  if (!move || !stops.includes(event.target)) return;
  event.preventDefault();
  stops[stops.indexOf(event.target) + move]?.focus();
};
$("search").onkeydown = ({ key }) => {
  if (key === "Enter") $("entries").querySelector("a")?.click();
  if (key === "Escape") $("reference").close(); // a search field would only clear itself
};
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  act(showReference);
});

const operationEntry = ({ name, summary, family, engine, data_types, layouts, attributes }) => ({
  id: name,
  href: operationLink(name),
  summary,
  text: [summary, family, engine, data_types, layouts, attributes].join(" "),
});

const ruleEntry = ({ id, sentence, code, specification }) => ({
  id,
  href: ruleLink(id),
  summary: sentence,
  text: [sentence, code, specification].join(" "),
});

const warningEntry = ({ id, sentence }) => ({
  id,
  href: warningLink(id),
  summary: sentence,
  text: sentence,
});

function list() {
  const query = $("search").value.trim();
  const all = {
    Operations: operations.map(operationEntry),
    Rules: rules.map(ruleEntry),
    Warnings: warnings.map(warningEntry),
  };
  const { byId, byText } = search(query, Object.values(all).flat());
  const current = Object.keys(NO_ENTRY).map(named).find(Boolean);
  const link = ({ id, href, summary }) =>
    h(
      "a",
      { href, dataset: { key: id }, "aria-current": id === current },
      h("b", {}, id),
      h("span", {}, prose(summary)),
    );
  const groups = Object.entries(query ? { "By name": byId, "By description": byText } : all)
    .filter(([, entries]) => entries.length)
    .map(([title, entries]) => [h("h3", {}, `${title} · ${entries.length}`), entries.map(link)]);
  fill($("entries"), groups.length ? groups : missing({ message: "Nothing matches." }));
}

const missing = ({ message }) => h("p", { class: "muted" }, message);

const usersOf = (id) => operations.filter((each) => each.rules.includes(id));

/** Its own rules come before those that it has in common with many. */
const rulesOf = (operation) =>
  rules
    .filter(({ id }) => operation.rules.includes(id))
    .sort((a, b) => usersOf(a.id).length - usersOf(b.id).length);

const operationPage = (operation) => [
  h("h2", { class: "mono" }, operation.name),
  h("p", { class: "lead" }, prose(operation.summary)),
  facts({
    Encoding: `${operation.family}, selector 0x${hex(operation.selector, 3)}`,
    Engine: operation.engine,
    Operands: operation.operands.map(({ name, role }) =>
      h("div", {}, role, " ", h("code", { class: "muted" }, name)),
    ),
    Types: operation.data_types.join(", "),
    Layouts: operation.layouts.join(", "),
    Attributes: operation.attributes.join(", "),
    Basis: `In ${isa}, ptosim's version rests on ${BASES[operation.basis]}.`,
    "Not implemented": operation.gaps.map((gap) => h("div", {}, prose(gap))),
  }),
  h("h3", {}, "Rules"),
  h(
    "ul",
    {},
    rulesOf(operation).map(({ id, sentence }) =>
      h("li", {}, h("a", { class: "mono", href: ruleLink(id) }, id), h("div", {}, prose(sentence))),
    ),
  ),
];

const rulePage = (rule) => [
  h("h2", { class: "mono" }, rule.id),
  h("p", { class: "lead" }, prose(rule.sentence)),
  facts({
    Fault: rule.code,
    Specification: h("code", {}, rule.specification),
    Operations: usersOf(rule.id).map(({ name }) => [
      h("a", { class: "mono", href: operationLink(name) }, name),
      " ",
    ]),
  }),
  rule.example && [h("h3", {}, "A scenario that breaks it"), h("pre", {}, rule.example)],
];

const warningPage = ({ id, sentence, details, example }) => [
  h("h2", { class: "mono" }, id),
  h("p", { class: "lead" }, prose(sentence)),
  h("p", {}, prose(details)),
  example && [h("h3", {}, "A scenario that gives it"), h("pre", {}, example)],
];
