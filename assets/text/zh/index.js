import { common } from "./common.js";
import { map } from "./map.js";
import { money } from "./money.js";
import { site } from "./site.js";
import { stage } from "./stage.js";

export const catalog = { ...common, ...map, ...money, ...site, ...stage };
