import { h } from "../core/dom.js";
import { iconButton } from "../core/icons.js";
import { t } from "../core/text.js";

const TOAST_MS = 5000;

/**
 * Opens a modal dialog, which Esc or a click outside removes.
 * @param {string} title
 * @param {...import("../core/dom.js").Child} content
 */
export function showDialog(title, ...content) {
  const close = () => dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    {
      class: "dialog floating",
      "aria-label": title,
      onclose: () => dialog.remove(),
      onmousedown: (event) => event.target === dialog && close(),
    },
    h(
      "div",
      {},
      h("div", { class: "dialog-head" }, h("h2", {}, title), iconButton("close", t("dialog.close"), close)),
      content,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A line at the foot of the page that says how an action went, and then goes. */
export function toast() {
  const element = h("div", { class: "toast", role: "status" });
  let timer = 0;
  /** @param {string} message */
  const say = (message) => {
    element.textContent = message;
    clearTimeout(timer);
    timer = setTimeout(() => element.replaceChildren(), TOAST_MS);
  };
  return { element, say };
}

/**
 * Hangs a popover under its button whenever it opens.
 * @param {HTMLElement} button
 * @param {HTMLElement} popover
 */
export function dropDown(button, popover) {
  popover.popover = "auto";
  popover.classList.add("drop-down", "floating");
  button.setAttribute("popovertarget", popover.id);
  popover.addEventListener("beforetoggle", () => {
    const { right, bottom } = button.getBoundingClientRect();
    popover.style.setProperty("--top", `${bottom + 8}px`);
    popover.style.setProperty("--right", `${innerWidth - right}px`);
  });
  return [button, popover];
}

/**
 * A dialog with room for SQL or long names.
 * @param {Parameters<typeof showDialog>} parts
 */
export function showWideDialog(...parts) {
  const dialog = showDialog(...parts);
  dialog.classList.add("wide");
  return dialog;
}
