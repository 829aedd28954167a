// The dialog that makes a tile from typed values or a .npy file.

import { action, onSubmit } from "./actions.js";
import { base64 } from "./api.js";
import { TILE_CHOICES, choices } from "./choices.js";
import { $, fill, h, options } from "./dom.js";
import { keyOf } from "./format.js";
import { rowsOf } from "./rows.js";
import { ensureSession, home, rewind, state } from "./workspace.js";

const form = $("tile-form").elements;

$("new-tile").onclick = action(async () => {
  if (!form.layout.length) await loadChoices();
  $("tile-form").reset();
  $("tile-dialog").showModal();
});

async function loadChoices() {
  const { data_type, layout, hand } = await choices(TILE_CHOICES);
  fill(form.data_type, h("option", { value: "" }, "The file's, or FP32"), options(data_type));
  fill(form.layout, options(layout));
  fill(form.place, options([...hand, "Shared"]));
}

form.values.oninput = () => (form.file.value = "");
form.file.onchange = () => (form.values.value = "");

onSubmit($("tile-dialog"), async ({ place, data_type, layout, values, file }) => {
  const contents = file.name
    ? { data_type: data_type || null, format: "npy", data: await base64(file) }
    : { data_type: data_type || "FP32", values: rowsOf(values) };
  await ensureSession();
  const where = place === "Shared" ? { shared_id: freeSharedId() } : { hand: place };
  const tile = await home().post("/tiles", { ...where, layout, ...contents });
  $("tile-dialog").close(); // it has been made, even if it cannot be shown
  await rewind({ view: "tile", selected: keyOf(tile) });
});

/** By what the page shows, so that a request which is made again is the same request. */
function freeSharedId() {
  let id = 0;
  while (state.tiles.has(`S${id}`)) id++;
  return id;
}
