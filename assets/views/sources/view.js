import { sheet } from "../../ui/sheet.js";
import { SOURCE_SECTIONS } from "./sections.js";

/**
 * What the report was built from, and what it leaves out.
 * @param {import("../../app.js").App} app
 * @returns {import("../index.js").View}
 */
export function sourcesView(app) {
  const element = sheet("sources-sheet");
  const ready = Promise.all(SOURCE_SECTIONS.map((section) => section(app))).then((made) => {
    const sections = made.filter((section) => section !== null);
    element.firstElementChild?.append(...sections.map((section) => section.element));
    return sections;
  });
  return {
    element,
    async update(changed) {
      for (const section of await ready) section.update?.(changed);
    },
  };
}
