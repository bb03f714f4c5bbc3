// node tests/web/screenshot.js: take docs/images/explorer.png again, from the site in build/.
import { join } from "node:path";

import { launch, Visit } from "./support/browser.js";
import { ROOT, serveSite } from "./support/programs.js";

const [browser, site] = [await launch(), await serveSite()];
const visit = await Visit.start(browser, site.url, { viewport: { width: 1200, height: 790 } });
const part = await visit.part("replicas");
await part.says("status", /primary/);
await visit.page.screenshot({ path: join(ROOT, "docs/images/explorer.png") });
await visit.end();
await Promise.all([browser.close(), site.close()]);
