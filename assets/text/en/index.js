import { changes } from "./changes.js";
import { common } from "./common.js";
import { controls } from "./controls.js";
import { cost } from "./cost.js";
import { lineage } from "./lineage.js";
import { map } from "./map.js";
import { panel } from "./panel.js";
import { site } from "./site.js";
import { sources } from "./sources.js";

export const catalog = {
  ...changes,
  ...common,
  ...controls,
  ...cost,
  ...lineage,
  ...map,
  ...panel,
  ...site,
  ...sources,
};
