// Drives every view and control against the example `inspected`, which says what the API answers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const { CHROMIUM, GAME, FOLEY, OUT } = process.env;
const TOKEN = "atokenforthetests";
const programs = [];
const errors = [];
let browser, page, game;

async function start(program, ...args) {
  const child = spawn(program, args);
  programs.push(child);
  const [line] = await once(createInterface(child.stderr), "line");
  const answers = createInterface(child.stdout);
  const ask = async () => {
    child.stdin.write("\n");
    return JSON.parse((await once(answers, "line"))[0]);
  };
  return { child, ask, url: line.match(/http\S+/)[0] };
}

async function until(what, holds) {
  for (const end = Date.now() + 60_000; !(await holds()); await new Promise((resume) => setTimeout(resume, 100))) {
    assert.ok(Date.now() < end, `never came: ${what}`);
  }
}

const says = (selector, text) => until(`${selector}: ${text}`, async () => (await page.locator(selector).first().textContent())?.includes(text));
const gameHas = (what, holds) => until(what, async () => holds(await game.ask()));
const press = (name) => page.getByRole("button", { name, exact: true }).click();

async function photograph(name) {
  for (const [width, height, colorScheme] of [[1024, 640, "light"], [1440, 860, "dark"]]) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(400);
    await page.screenshot({ path: `${OUT}/${name}-${width}.png` });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
}

before(async () => {
  game = await start(GAME, "--token", TOKEN);
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--no-sandbox"] });
  page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error));
  page.on("dialog", (dialog) => errors.push(dialog.message()));
  await page.goto(game.url);
  await says("#status", "Live");
});

after(async () => {
  programs.forEach((child) => child.kill());
  await browser.close();
  assert.deepEqual(errors, []);
});

test("the table holds 10,000 sources, and sorts, filters and explains them", async () => {
  await page.getByLabel("Filter", { exact: true }).fill("crickets");
  await says("#count", "10,000 of");
  assert.ok((await page.getByRole("option", { name: "crickets" }).count()) < 50);
  await press("Distance");
  await press("Distance ▴");
  await page.getByRole("listbox").press("ArrowDown");
  await says("#reason", "past the far end");
  assert.equal((await game.ask()).furthest, "OutOfEarshot");

  await page.getByLabel("Filter", { exact: true }).fill("<b>");
  await page.getByRole("option", { name: "<b>" }).click();
  await says("#detail h3", "<b>fountain<img src=x onerror=alert(1)>");
  assert.equal(await page.locator("main img, main b").count(), 0);
  await says("#reason", "It is heard");
  const { fountain, fountain_gain } = await game.ask();
  assert.equal(fountain, "Real");
  await says("#detail .total", `${(20 * Math.log10(fountain_gain)).toFixed(1)} dB`);
  await page.getByLabel("Filter", { exact: true }).fill("");
  await page.getByLabel("Only trouble").check();
  await says(".log", "reload was refused");
  await page.getByLabel("Only trouble").uncheck();
  await press("State");
  await photograph("sources");
});

test("the map zooms and picks", async () => {
  await press("Map");
  const inView = async () => Number((await page.locator("#scale").textContent()).split(": ")[1]);
  await until("sources on the map", async () => (await inView()) > 100);
  await photograph("map");
  const wide = await inView();
  await press("Zoom in");
  assert.ok((await inView()) < wide / 2);
  await press("Zoom out");
  await page.getByRole("img").click();
  await says("#detail", "Where its level went");
});

test("the mix's controls reach the sound, and are undone together", async () => {
  await press("Mix");
  await gameHas("sound", ({ peak }) => peak > 0.01);
  await press("Mute master");
  await gameHas("silence", ({ peak }) => peak === 0);
  await press("Mute master");
  await press("Solo menu");
  await gameHas("a silenced source", ({ fountain }) => fountain === "BusSilent");
  await page.getByLabel("Volume of ambience").fill("-20");
  await gameHas("the fader", ({ ambience_volume }) => Math.abs(ambience_volume - 0.1) < 1e-6);
  await page.getByRole("button", { name: "hall ·" }).click();
  await page.getByLabel("wet", { exact: true }).fill("0.5");
  await gameHas("the reverb", ({ wet }) => wet === 0.5);
  await says("#undo", "Undo 3 changes");

  await press("Game");
  await page.getByLabel("surface").selectOption("wood");
  await gameHas("the label", ({ surface }) => surface === "wood");
  await until("bank text", async () => (await page.getByLabel("Bank text").inputValue()).includes("wood"));
  const text = await page.getByLabel("Bank text").inputValue();
  assert.match(text, /\[buses.ambience\]\nvolume = 0.1\n[^]*type = "reverb".*wet = 0.5/);
  writeFileSync(`${OUT}/changes.toml`, `version = 1\n${text}\nlabels = ["wood"]`);
  execFileSync(FOLEY, ["inspect", `${OUT}/changes.toml`]);
  await press("Copy");
  await photograph("game");
  await press("Undo 4 changes");
  await gameHas("all undone", (it) => it.wet === 1 && it.ambience_volume === 1 && it.surface === "stone" && it.fountain === "Real");
  await press("Mix");
  await page.getByLabel("decay").press("PageUp");
  await says("#undo", "Undo 1 change");
  await photograph("mix");
  await press("Undo 1 change");
});

test("events play, and time pauses and steps", async () => {
  await press("Game");
  await page.getByLabel("Filter events").fill("warn");
  await press("Play warning");
  await gameHas("the caption", ({ caption }) => caption === "Get down!");
  await press("Pause world");
  await gameHas("the pause", ({ fountain }) => fountain === "BusPaused");
  const { playhead } = await game.ask();
  await press("Step world");
  await gameHas("one step", (it) => it.playhead !== playhead && it.fountain === "BusPaused");
  await press("Pause world");
  await gameHas("going on", ({ fountain }) => fountain === "Real");
});

test("a character shows its states, and the timeline goes back while the game runs on", async () => {
  await press("Character");
  await page.getByLabel("Character").selectOption({ index: 1 });
  await page.getByLabel("speed").fill("3.3");
  await gameHas("the speed", ({ speed }) => speed > 3.2);
  await says("#clips", "run on base");
  await page.getByLabel("Turn the view").fill("70");
  await press("jump");
  await says(".log", "move -> jump when jump");
  await page.waitForTimeout(2_500);
  await photograph("character");

  await press("Hold");
  await page.getByLabel("Span").selectOption("60");
  const [slider, { frames }] = [page.getByRole("slider", { name: "The moment that is shown" }), await game.ask()];
  await until("the jump, back in time", async () => {
    await slider.press("ArrowLeft");
    await slider.press("PageUp");
    await page.waitForResponse(new RegExp(`frame=${await slider.getAttribute("aria-valuenow")}$`), { timeout: 1_000 }).catch(() => {});
    return (await page.locator("#states").textContent()).includes("Why: move -> jump when jump");
  });
  assert.ok((await page.getByLabel("speed").isDisabled()) && (await game.ask()).frames > frames);
  await press("Listen from here");
  await press("Stop listening");
  await press("Go live");
  await press("Theme");
  assert.equal(await page.evaluate(() => document.documentElement.dataset.theme), "light");
});

test("a capture is saved, the page finds a restarted game, and the capture opens with none", async () => {
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Save capture").click()]);
  await download.saveAs(`${OUT}/saved.capture`);
  game.child.kill();
  await says("#status", "The game has gone");
  game = await start(GAME, "--token", TOKEN, "--port", new URL(game.url).port);
  await says("#status", "Live");
  game.child.kill();

  const summary = JSON.parse(execFileSync(FOLEY, ["inspect", `${OUT}/saved.capture`, "--json"]));
  assert.ok(summary.kind === "capture" && summary.sources > 10_000 && summary.sound_seconds > 1);
  await page.goto((await start(FOLEY, "inspect", `${OUT}/saved.capture`, "--serve")).url);
  await says("#status", "A capture");
  await page.getByLabel("Filter", { exact: true }).fill("crickets");
  await says("#count", "10,000 of");
});
