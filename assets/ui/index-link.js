import { h } from "../core/dom.js";
import { t } from "../core/text.js";

/** The link from a published report to its site's index. Null if the report is not published, or is a saved copy. */
export function indexLink() {
  const record = document.querySelector('meta[name="lineage-report-site"]')?.getAttribute("content");
  if (!record) return null;
  const { folder, index } = JSON.parse(record);
  // Parsing the expected address gives it the same percent-encoding as the page's own.
  const isOnSite = new URL(`../${folder}/`, location.href).href === new URL(".", location.href).href;
  return isOnSite ? h("a", { class: "index-link", href: `../${index}` }, t("site.allRuns")) : null;
}
