import { t } from "../core/text.js";
import { changesView } from "./changes/view.js";
import { columnsView } from "./columns/view.js";
import { COST_VIEWS } from "./cost/index.js";
import { healthView } from "./health.js";
import { LINEAGE_VIEWS } from "./lineage/index.js";
import { mapView } from "./map.js";
import { OVERVIEW_VIEWS } from "./overview/index.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(changed: Set<string> | null) => void | Promise<void>} update Follows the store. It is given the
 *   keys that changed, or null when the view has just been put on the page. It resolves once there is
 *   something to see.
 * @property {import("../stage/stage.js").Stage} [stage] What the zoom keys act on.
 * @property {boolean} [unfiltered] Its graph ignores the filters.
 */

/**
 * @typedef {object} ViewEntry
 * @property {string} id The value of `view` in the URL.
 * @property {(model: import("../model/model.js").Model) => boolean} [applies] Whether a report has it. All do, unless given.
 * @property {string} [label] Its tab, if it has one.
 * @property {(app: import("../app.js").App) => View} create Called once, when it is first shown.
 */

/**
 * In the order of their tabs.
 * @type {ViewEntry[]}
 */
export const VIEWS = [
  ...OVERVIEW_VIEWS,
  { id: "map", label: t("money.tab.map"), create: mapView },
  ...LINEAGE_VIEWS,
  { id: "columns", label: t("money.tab.columns"), create: columnsView },
  ...COST_VIEWS,
  {
    id: "changes",
    label: t("money.tab.changes"),
    create: changesView,
    applies: (model) => Boolean(model.changes),
  },
  {
    id: "health",
    label: t("money.tab.health"),
    create: healthView,
    applies: (model) => Boolean(model.about.health),
  },
];
