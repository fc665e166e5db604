import { t } from "../../core/text.js";
import { costView } from "./cost-view.js";
import { savingsView } from "./savings-view.js";
import { sourcesView } from "./sources-view.js";
import { usageView } from "./usage-view.js";

/** @typedef {import("../../model/model.js").Model} Model */

/** @param {Model} model */
const hasCost = ({ figures }) => Boolean(figures.own_cost);

/** @param {Model} model */
const hasOnlyCounts = (model) =>
  !hasCost(model) && Boolean(model.figures.dml_job_cnt ?? model.figures.query_job_cnt);

/** @type {import("../index.js").ViewEntry[]} */
export const COST_VIEWS = [
  { id: "cost", label: t("money.tab.cost"), create: costView, applies: hasCost },
  { id: "savings", label: t("money.tab.savings"), create: savingsView, applies: hasCost },
  // Usage takes the place and the id of Savings, so that links to the unread tables work in every report.
  { id: "savings", label: t("money.tab.usage"), create: usageView, applies: hasOnlyCounts },
  { id: "sources", label: t("money.tab.sources"), create: sourcesView },
];
