// The searchable reference of operations and rules. The address says which entry is open.

import { act, action } from "./actions.js";
import { named, operationLink, record, ruleLink } from "./address.js";
import { ask } from "./api.js";
import { $, facts, fill, h, prose } from "./dom.js";
import { hex } from "./format.js";
import { search } from "./search.js";

let operations, rules;

/** Open the reference at the entry that the address names. */
export async function showReference() {
  if (!rules) {
    [{ operations }, { rules }] = await Promise.all(
      ["v1/operations", "v1/rules"].map((path) => ask(path)),
    );
  }
  if (!$("reference").open) $("reference").showModal();
  list();
  $("entries").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  const [id, name] = [named("rule"), named("operation")];
  const operation = operations.find((each) => each.name === name);
  if (id) fill($("entry"), await ask(`v1/rules/${encodeURIComponent(id)}`).then(rulePage, missing));
  else if (operation) fill($("entry"), operationPage(operation));
  else
    fill(
      $("entry"),
      missing({
        message: name ? `There is no operation ${name}.` : "Choose an operation or a rule.",
      }),
    );
  $("entry").scrollTop = 0;
}

$("open-reference").onclick = action(showReference);
$("reference").onclose = () => record({ rule: null, operation: null });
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

function list() {
  const query = $("search").value.trim();
  const all = { Operations: operations.map(operationEntry), Rules: rules.map(ruleEntry) };
  const { byId, byText } = search(query, Object.values(all).flat());
  const current = named("rule") ?? named("operation");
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
