import { t } from "../../core/text.js";
import { overviewView } from "./view.js";

/** @type {import("../index.js").ViewEntry[]} */
export const OVERVIEW_VIEWS = [{ id: "schemas", label: t("map.overview"), create: overviewView }];
