// The live page, at the address given, of a review that is running until this says that it has seen enough.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { accessibilityFaults, launch } from "./browser.js";

const browser = await launch();
after(() => browser.close());

test("the chart grows without a reload, and gives way to the report", async () => {
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(process.argv[2]);
  const drawn = await page.locator(".data .line").first().getAttribute("d");
  await page.waitForFunction((before) => document.querySelector(".data .line")?.getAttribute("d") !== before, drawn);
  assert.match(await page.locator("#left").innerText(), /^About .* left$/);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(await accessibilityFaults(page), []);
  console.log("seen enough");
  await page.locator("#verdict").waitFor();
  assert.deepEqual(problems, []);
});
