// The dialog for what a program starts with: a function to call, registers, memory and files.

import { onRender, onSubmit } from "./actions.js";
import { base64, decode } from "./api.js";
import { $, fill, h } from "./dom.js";
import { edit, program } from "./drafts.js";
import { isWhole } from "./loaded.js";

const form = $("inputs-form").elements;

/** Each has a `name` and `data`, and an `address` unless it is for the program to open. */
let files = [];

$("open-inputs").onclick = () => {
  const { call = "", gprs = {}, files: given = [] } = program().inputs ?? {};
  $("inputs-form").reset();
  form.call.value = call;
  form.call.closest("label").hidden = !isWhole(program());
  form.gprs.value = Object.entries(gprs)
    .map((pair) => pair.join("="))
    .join(" ");
  list(given);
  $("inputs-dialog").showModal();
};

function list(given) {
  files = given;
  const row = (file) =>
    h(
      "li",
      {},
      h("span", { class: "mono clipped" }, file.name, file.address && ` → ${file.address}`),
      h(
        "button",
        {
          type: "button",
          class: "link",
          onclick: () => list(files.filter((each) => each !== file)),
        },
        "Remove",
      ),
    );
  fill($("input-files"), files.map(row));
}

function registers(text) {
  const pairs = (text.replace(/\s*=\s*/g, "=").match(/[^\s,]+/g) ?? []).map((each) =>
    each.split("="),
  );
  const odd = pairs.find((pair) => pair.length !== 2 || pair.includes(""));
  if (odd) throw new Error(`Write a register as a0=VALUE, not as “${odd.join("=")}”.`);
  return Object.fromEntries(pairs);
}

/** Into memory goes a .npy file's array. One of untyped items holds bits. */
async function bytesOf(file, inMemory) {
  const [contents, header] = [await base64(file), await file.slice(0, 128).text()];
  if (!(inMemory && header.startsWith("NUMPY", 1))) return contents;
  const [, bytes] = header.match(/'descr': '.V(\d)'/) ?? [];
  return (
    await decode({ contents, format: "npy", data_type: bytes && `U${8 * bytes}`, data: true })
  ).data;
}

onSubmit($("inputs-dialog"), async ({ call, gprs, where, file }) => {
  const address = where.trim();
  if (address && !file.name) throw new Error(`Choose the file that goes to ${address}.`);
  const added = file.name ? [{ name: file.name, address, data: await bytesOf(file, address) }] : [];
  const inputs = {
    call: call.trim() || undefined,
    gprs: registers(gprs),
    files: [...files, ...added],
  };
  const { start, inputs: old } = program();
  // As in `ptosim exec`, a call runs on one PE unless the user then says otherwise.
  edit({ ...program(), inputs, start: inputs.call && !old?.call ? "pes=1" : start });
});

onRender(() => {
  const { call, gprs = {}, files = [] } = program().inputs ?? {};
  $("input-count").textContent = Boolean(call) + Object.keys(gprs).length + files.length || "";
});
