import { t } from "../../core/text.js";
import { focusView } from "./focus.js";
import { impactView } from "./impact.js";
import { pathsView } from "./paths.js";

/** @type {import("../index.js").ViewEntry[]} */
export const LINEAGE_VIEWS = [
  { id: "focus", label: t("stage.focus"), create: focusView },
  { id: "impact", create: impactView },
  { id: "paths", create: pathsView },
];
