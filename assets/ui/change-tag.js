import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { CHANGE_LOOKS } from "../model/changes.js";

/** @param {import("../model/changes.js").Change} change */
export function changeTag(change) {
  const look = CHANGE_LOOKS[change];
  return h("span", { class: `change-tag ${change}` }, icon(look.icon), look.word);
}
