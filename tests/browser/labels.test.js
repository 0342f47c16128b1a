// A warning belongs to its own figure.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";
import { launch, open } from "./browser.js";

const browser = await launch();
const { page, problems } = await open(browser, process.argv[2]);

afterEach(() => assert.deepEqual(problems, []));
after(() => browser.close());

test("tapping `uneven` explains the figure beside it", async () => {
  const cells = await page.locator("#side-by-side td", { hasText: "uneven" }).all();
  assert.ok(cells.length > 3);
  for (const cell of cells) {
    const figure = await cell.evaluate((element) => element.firstChild?.textContent);
    await cell.locator(".flag").click();
    assert.ok((await page.locator("#reason").innerText()).includes(`its mean of ${figure} is`), figure ?? "");
    await page.keyboard.press("Escape");
  }
});

test("the data of grouped bars has the label on the bars that it concerns", async () => {
  const chart = page.locator("#test-fill-states--latency");
  await chart.getByRole("button", { name: "Data table" }).click();
  const rows = await chart.locator(".figures tbody tr").allInnerTexts();
  assert.equal(rows.length, 12);
  for (const row of rows) assert.equal(row.includes("not-steady"), row.includes("75% steady"), row);
});
