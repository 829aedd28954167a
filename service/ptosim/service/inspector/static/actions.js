// Everything that a user asks for runs here, one thing at a time, and then the page is drawn.

import { token } from "./api.js";
import { $, h } from "./dom.js";
import { explain } from "./errors.js";

const views = [];
let queue = Promise.resolve();
let pending = 0;
let aside = 0;

export const onRender = (view) => views.push(view);

/** Whether the user has asked for more than what is being done now. */
export const othersWait = () => pending > 1;

const render = () => views.forEach((view) => view());

/** Long work that holds up no action. It keeps its own errors, and is drawn when it is done. */
export async function inBackground(work) {
  document.body.dataset.aside = ++aside;
  await work();
  await queue.then(render).catch(reportError);
  document.body.dataset.aside = --aside;
}

export function act(work, complain = notify) {
  pending += 1;
  document.body.ariaBusy = "true";
  queue = queue
    .then(async () => {
      notify("");
      try {
        await work();
      } catch (error) {
        if (error.status === 401) askForToken(token.get() && "The service refused that token.");
        else complain(explain(error));
      }
      render();
    })
    .catch(reportError)
    .finally(() => {
      document.body.ariaBusy = String(--pending > 0);
    });
  return queue;
}

/** A listener that does this work, unless it is still doing it from the last time. */
export function action(work, complain) {
  let busy = false;
  return async (...given) => {
    if (busy) return;
    busy = true;
    await act(() => work(...given), complain);
    busy = false;
  };
}

// A double click or a held key is one wish, even where the first click has put another button
// under the pointer. Only a button marked `data-repeats` takes each.
function ignoreRepeat(event) {
  const repeated = event.detail > 1 || (event.repeat && event.key === "Enter");
  if (!repeated || !event.target.closest("button:not([data-repeats])")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["click", "keydown"]) addEventListener(type, ignoreRepeat, { capture: true });

/** Do a dialog's work when its form is sent. It stays open, and says why, if that is refused. */
export function onSubmit(dialog, work) {
  const form = dialog.querySelector("form");
  const complain = (text) => (dialog.querySelector(".complaint").textContent = text);
  const submit = action(
    (fields) => work(fields).then(() => dialog.close()),
    (text) => (dialog.open ? complain : notify)(text),
  );
  dialog.onclose = () => complain("");
  form.onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(form)));
  };
}

/** A button that asks for a file, and does some work with it. */
export function onFile(button, work) {
  const input = h("input", {
    id: `${button.id}-input`,
    type: "file",
    accept: button.dataset.accept,
    hidden: "",
  });
  button.after(input);
  button.onclick = () => input.click();
  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same file can be chosen again
    if (file) act(() => work(file));
  };
}

export function notify(message) {
  $("notice").hidden = !message;
  $("notice-text").textContent = message;
}

export function askForToken(complaint) {
  $("token-complaint").textContent = complaint || "";
  $("token-text").value = "";
  $("token-forget").hidden = !token.get();
  if (!$("token").open) $("token").showModal();
}
