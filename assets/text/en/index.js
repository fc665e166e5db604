import { common } from "./common.js";
import { map } from "./map.js";
import { money } from "./money.js";
import { notes } from "./notes.js";
import { stage } from "./stage.js";

export const catalog = { ...common, ...map, ...money, ...stage };
export const sentences = notes;
