import { t } from "../core/text.js";
import { changesView } from "./changes/view.js";
import { columnsView } from "./columns/view.js";
import { costView } from "./cost/cost-view.js";
import { savingsView } from "./cost/savings-view.js";
import { usageView } from "./cost/usage-view.js";
import { healthView } from "./health.js";
import { focusView } from "./lineage/focus.js";
import { impactView } from "./lineage/impact.js";
import { pathsView } from "./lineage/paths.js";
import { mapView } from "./map/view.js";
import { overviewView } from "./overview/view.js";
import { sourcesView } from "./sources/view.js";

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

/** @param {import("../model/model.js").Model} model */
const hasCost = ({ figures }) => Boolean(figures.own_cost);

/** @param {import("../model/model.js").Model} model */
const hasOnlyCounts = (model) =>
  !hasCost(model) && Boolean(model.figures.dml_job_cnt ?? model.figures.query_job_cnt);

/**
 * In the order of their tabs.
 * @type {ViewEntry[]}
 */
export const VIEWS = [
  { id: "schemas", label: t("map.overview"), create: overviewView },
  { id: "map", label: t("tab.map"), create: mapView },
  { id: "focus", label: t("lineage.focus"), create: focusView },
  { id: "impact", create: impactView },
  { id: "paths", create: pathsView },
  { id: "columns", label: t("tab.columns"), create: columnsView },
  { id: "cost", label: t("tab.cost"), create: costView, applies: hasCost },
  { id: "savings", label: t("tab.savings"), create: savingsView, applies: hasCost },
  // Usage takes the place and the id of Savings, so that links to the unread tables work in every report.
  { id: "savings", label: t("tab.usage"), create: usageView, applies: hasOnlyCounts },
  { id: "sources", label: t("tab.sources"), create: sourcesView },
  {
    id: "changes",
    label: t("tab.changes"),
    create: changesView,
    applies: (model) => Boolean(model.changes),
  },
  {
    id: "health",
    label: t("tab.health"),
    create: healthView,
    applies: (model) => Boolean(model.about.health),
  },
];
