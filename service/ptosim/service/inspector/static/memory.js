// The tabs of the viewer, the form that chooses a range of memory, and the file to compare with.

import { act, action, onFile, onRender } from "./actions.js";
import { base64, decode } from "./api.js";
import { $, choose, chosen, fill, options } from "./dom.js";
import { show, state } from "./workspace.js";

const form = $("range").elements;

$("views").onchange = () => {
  const view = chosen("views");
  act(() => show({ view }));
};

$("range").onsubmit = (event) => event.preventDefault();
$("range").onchange = () => {
  if (!$("range").reportValidity()) return;
  const { where, data_type, rows, columns } = Object.fromEntries(new FormData($("range")));
  act(() => show({ range: { where: where.trim(), data_type, rows: +rows, columns: +columns } }));
};

/** The range as last drawn. What the user is typing stays until that changes. */
let drawn = null;

onRender(() => {
  const { view, range, shown } = state;
  choose("views", view);
  $("range").hidden = view !== "memory" || !shown;
  if ($("range").hidden) return;
  for (const name of ["where", "rows", "columns"]) {
    if (range !== drawn) form[name].value = range[name] || "";
    form[name].placeholder = shown.range[name] ?? "";
  }
  if (!form.data_type.length) fill(form.data_type, options(shown.types));
  form.data_type.value = shown.range.data_type;
  drawn = range;
});

/** Memory takes the file's shape and type, unless the user has chosen them. */
export async function compareWith(file) {
  if (!state.file) throw new Error("Run a program first, and then compare its results.");
  const view = state.view === "tile" && state.selected ? "tile" : "memory";
  const expected = { name: file.name, contents: await base64(file) };
  let { range } = state;
  if (view === "memory") {
    const request = { contents: expected.contents, format: "npy", data_type: range.data_type };
    const { data_type, rows, columns } = await decode(request);
    const across = rows > 1 ? columns : range.columns || columns;
    range = { ...range, data_type, columns: across, rows: Math.ceil((rows * columns) / across) };
  }
  await show({ view, range, expected: { ...state.expected, [view]: expected } });
}

onFile($("compare"), compareWith);
$("compare-close").onclick = action(() =>
  show({ expected: { ...state.expected, [state.view]: null } }),
);
