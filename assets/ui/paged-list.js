import { h } from "../core/dom.js";
import { t } from "../core/text.js";
import { actionButton } from "./buttons.js";

const AT_A_TIME = 20;

/**
 * The first few of many blocks, and a button for the next few.
 * @template Item
 * @param {ArrayLike<Item>} items
 * @param {(item: Item, index: number) => HTMLElement} block
 */
export function pagedList(items, block, size = AT_A_TIME) {
  let shown = 0;
  const add = () => {
    const blocks = Array.from({ length: Math.min(size, items.length - shown) }, (_, at) =>
      block(items[shown + at], shown + at),
    );
    shown += blocks.length;
    more.before(...blocks);
    more.textContent = t("sql.more", { count: items.length - shown });
    more.hidden = shown === items.length;
    return blocks;
  };
  const more = actionButton("", () => {
    const [first] = add();
    first.tabIndex = -1;
    first.focus();
  });
  const element = h("div", { class: "blocks" }, more);
  add();
  return element;
}
