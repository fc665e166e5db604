import { h } from "../core/dom.js";

/**
 * @param {import("../core/dom.js").Child} label
 * @param {() => void} onclick
 * @param {import("../core/dom.js").Props} [props]
 */
export function actionButton(label, onclick, props) {
  return h("button", { class: "action", type: "button", onclick, ...props }, label);
}

/**
 * A button that hides once it is used, and so passes the keyboard's focus on to the view.
 * @param {import("../app.js").App} app
 * @param {string} label
 * @param {() => void} act
 * @param {import("../core/dom.js").Props} [props]
 */
export function vanishingButton(app, label, act, props) {
  const onclick = () => {
    act();
    app.focusView();
  };
  return actionButton(label, onclick, props);
}
