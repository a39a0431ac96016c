import type { PageData } from "../messages.ts";
import { byId } from "./dom.ts";

/** What `kgauge page` embedded in this page. */
export const PAGE: PageData = JSON.parse(byId("data").textContent);
