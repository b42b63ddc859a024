// Drives the web example in Chromium, and judges what is on the screen. `examples/web/test` runs this.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { serve } from "../../examples/web/serve.mjs";

const { CHROMIUM, SITE, SCREENSHOTS } = process.env;
const [WIDTH, HEIGHT] = [320, 200];

let browser, page, server;
/** The errors that the page has thrown, and its console messages. WebGL logs each call that it refuses. */
const complaints = [];

before(async () => {
  let url;
  ({ server, url } = await serve(SITE, 0));
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];
  browser = await chromium.launch({ executablePath: CHROMIUM, args });
  page = await browser.newPage({ viewport: { width: WIDTH, height: 2 * HEIGHT } });
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => {
    const isExpected = /loseContext|GPU stall/.test(message.text());
    if (!isExpected) complaints.push(message.text());
  });
  await page.goto(url);
});

afterEach(() => {
  const duringThisTest = complaints.splice(0);
  assert.deepEqual(duringThisTest, []);
});

after(async () => {
  server?.close();
  await browser?.close();
});

/**
 * Waits until the page shows `status`, and then takes a screenshot of the canvas, which is also saved under `name`.
 * @param {string} name
 * @param {string} status
 * @returns {Promise<number[][]>} The RGB of each pixel, from the top left.
 */
async function screenshot(name, status = "At rest") {
  const line = page.getByRole("status");
  await line.filter({ hasText: new RegExp(`${status}|Error`) }).waitFor();
  assert.equal(await line.textContent(), status);
  const { data } = PNG.sync.read(await page.screenshot({ path: `${SCREENSHOTS}/${name}.png` }));
  return Array.from({ length: WIDTH * HEIGHT }, (_, index) => [...data.subarray(4 * index, 4 * index + 3)]);
}

/** @type {(picture: number[][], x: number, y: number) => number[]} */
const at = (picture, x, y) => picture[y * WIDTH + x];
/** @type {(a: number[], b: number[]) => number} */
const distance = (a, b) => Math.max(...a.map((channel, index) => Math.abs(channel - b[index])));
/** @type {(a: number[][], b: number[][]) => number} */
const meanDistance = (a, b) => a.reduce((sum, pixel, index) => sum + distance(pixel, b[index]), 0) / a.length;

/**
 * The sky after the chain's vignette, tone map and encoding, by their formulas.
 * @type {(x: number, y: number) => number[]}
 */
function sky(x, y) {
  const fromCentre = Math.hypot((x + 0.5) / WIDTH - 0.5, (y + 0.5) / HEIGHT - 0.5) * Math.SQRT2;
  const t = Math.max(fromCentre - 0.4, 0) / 0.6;
  const light = [0.1, 0.2, 0.45].map((channel) => channel * (1 - 0.7 * t * t * (3 - 2 * t)));
  const least = Math.min(light[0], 0.08);
  return light.map((channel) => 255 * (1.055 * (channel - least + 6.25 * least * least) ** (1 / 2.4) - 0.055));
}

/**
 * The share of the pixels among the upper spokes that are neither sky nor spoke.
 * @type {(picture: number[][]) => number}
 */
function partlyCovered(picture) {
  const rows = Array.from({ length: 40 }, (_, row) => picture.slice((40 + row) * WIDTH + 120).slice(0, 80));
  const reds = rows.flat().map(([red]) => red);
  return reds.filter((red) => red > 90 && red < 215).length / reds.length;
}

test("the chain's colours reach the canvas, the right way up", async () => {
  const picture = await screenshot("taa");
  for (const [x, y] of [[160, 5], [250, 60], [315, 3]]) {
    assert(distance(at(picture, x, y), sky(x, y)) <= 2, `${at(picture, x, y)} is not ${sky(x, y)}`);
  }
  const [red, , blue] = at(picture, 50, 45);
  assert(red > 220 && blue < 180, "the lamp is at the top left");
  assert(at(picture, 69, 45)[0] > sky(69, 45)[0] + 20, "it glows");
});

test("after a lost context is restored, the same frames give the same picture", async () => {
  const first = await screenshot("taa");
  await page.getByRole("button", { name: "Lose" }).click();
  assert(meanDistance(await screenshot("lost", "The context is lost"), first) > 30);
  await page.getByRole("button", { name: "Restore" }).click();
  assert.equal(meanDistance(await screenshot("restored"), first), 0);
});

test("TAA smooths the edges that alias without it, and a slider changes the picture", async () => {
  const smooth = partlyCovered(await screenshot("restored"));
  assert(smooth > 0.1, `${smooth}`);
  await page.getByLabel("TAA").uncheck();
  assert.equal(partlyCovered(await screenshot("no-taa")), 0);

  await page.getByLabel("Saturation").fill("0");
  const grey = await screenshot("grey");
  assert(grey.every(([red, green, blue]) => red === green && green === blue) && at(grey, 160, 5)[0] > 50);
});

test("the backend's calls work on WebGL2, and leave the page's own state as it was", async () => {
  await page.evaluate(async () => {
    const { run_checks } = await import("./uniformly_web.js");
    run_checks(document.createElement("canvas").getContext("webgl2"));
  });
});

test("late reads hold their own frames, and timers nest", { timeout: 120_000 }, async () => {
  await page.evaluate(async () => {
    const { LateChecks } = await import("./uniformly_web.js");
    const checks = new LateChecks(document.createElement("canvas").getContext("webgl2"));
    while (!checks.advance()) await new Promise((resume) => setTimeout(resume, 5));
  });
});
