import { h } from "../core/dom.js";
import { t } from "../core/text.js";

/**
 * A link that opens in a new tab, or null for anything but an http or https URL.
 * @param {string | null | undefined} address
 * @param {string} [label] The host, unless given.
 */
export function outsideLink(address, label) {
  if (!address || !/^https?:\/\//i.test(address) || !URL.canParse(address)) return null;
  const { href, host } = new URL(address);
  const props = { class: "outside-link", href, title: href, target: "_blank", rel: "noreferrer" };
  return h("a", props, label ?? t("link.openOn", { host }));
}
