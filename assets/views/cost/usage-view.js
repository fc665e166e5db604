import { sheet } from "../../ui/sheet.js";
import { actionList } from "./actions.js";
import { tableList } from "./table-list.js";

/**
 * For a report that counts jobs but has no cost: the unread tables, and every table's job counts.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function usageView(app) {
  const element = sheet("usage-sheet");
  const ready = app.model.part("rankings").then((part) => {
    const cards = [actionList(app, part).create(), tableList(app)];
    element.firstElementChild?.append(...cards.map((card) => card.element));
    return cards;
  });
  return {
    element,
    async update(changed) {
      for (const card of await ready) card.update(changed);
    },
  };
}
