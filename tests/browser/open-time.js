// Prints the seconds from asking for a report until its script has run and a frame is drawn, for each of three loads.

import { launch, open } from "./browser.js";

const browser = await launch();
const seconds = [];
for (let round = 0; round < 3; round++) {
  const { page, problems } = await open(browser, process.argv[2]);
  await page.waitForSelector("#side-by-side table", { state: "attached" });
  seconds.push(await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))));
  if (problems.length > 0) throw new Error(problems.join("\n"));
  await page.close();
}
await browser.close();
console.log(JSON.stringify({ seconds }));
